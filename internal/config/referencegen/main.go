// Command referencegen writes the reference of all settings to the file that it is given.
package main

import (
	"bytes"
	"log"
	"os"

	"github.com/foundry-agents/foundry/internal/config"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: referencegen FILE")
	}
	var page bytes.Buffer
	err := config.Reference(&page)
	if err == nil {
		err = os.WriteFile(os.Args[1], page.Bytes(), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
