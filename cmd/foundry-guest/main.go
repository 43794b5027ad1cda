// Command foundry-guest runs inside each of Foundry's sandboxes. The server
// puts it there and starts it; it is not meant to be run by hand.
package main

import (
	"os"

	"github.com/foundry-agents/foundry/internal/guest"
)

func main() {
	os.Exit(guest.Main(os.Args[1:]))
}
