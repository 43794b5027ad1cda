// Command openapigen writes the API's OpenAPI document to the file that it is given.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/foundry-agents/foundry/internal/api"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: openapigen FILE")
	}
	document, err := json.MarshalIndent(api.OpenAPI(), "", "  ")
	if err == nil {
		err = os.WriteFile(os.Args[1], append(document, '\n'), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
