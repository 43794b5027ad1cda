package guest

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/foundry-agents/foundry/internal/guest/acpclient"
	"github.com/foundry-agents/foundry/internal/guest/filetool"
	"github.com/foundry-agents/foundry/internal/guest/keeper"
	"github.com/foundry-agents/foundry/internal/guest/limits"
)

// Main is the guest's program. It returns the exit code.
func Main(args []string) int {
	var verb string
	if len(args) > 0 {
		verb = args[0]
	}
	var err error
	switch verb {
	case "file":
		return filetool.Main(os.Stdin, os.Stdout, os.Stderr)
	case "agent":
		return acpclient.Main(os.Stdin, os.Stdout, os.Stderr)
	case "keep":
		reserveThreads()
		err = keeper.Keep(args[1:])
	case "detach":
		err = keeper.Detach(args[1:])
	case "connect":
		reserveThreads()
		err = keeper.Connect(args[1:])
	case "stop":
		err = keeper.Stop()
	default:
		return serve(args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "foundry-guest:", err)
		return 1
	}
	return 0
}

// reserveThreads keeps the keeper and the relay alive when commands have used up the limit on processes.
func reserveThreads() {
	// Each of the relay's two directions may block a thread, and neither should wait for the other.
	runtime.GOMAXPROCS(3)
	limits.ReserveThreads()
}

func serve(args []string) int {
	flags := flag.NewFlagSet("foundry-guest", flag.ContinueOnError)
	linkFD := flags.Uint("link-fd", 0, "an inherited listening socket, on which the server connects")
	var config Config
	flags.StringVar(&config.Checkout, "checkout", "", "the folder in which commands run")
	flags.StringVar(&config.RuntimeDir, "runtime-dir", "", "a private folder outside the checkout")
	flags.Func("inherit", "more variables that commands inherit, such as an image's, with commas between their names", func(names string) error {
		config.Inherit = append(config.Inherit, strings.Split(names, ",")...)
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return 2
	}
	if *linkFD == 0 {
		fmt.Fprintln(os.Stderr, "foundry-guest runs inside Foundry's sandboxes; start `foundry serve` instead")
		return 2
	}
	fmt.Fprintln(os.Stderr, "foundry-guest:", listenAndServe(config, uintptr(*linkFD)))
	return 1
}

func listenAndServe(config Config, linkFD uintptr) error {
	// A guest mostly passes bytes on. A second thread would cost each command more in wake-ups than it saves.
	runtime.GOMAXPROCS(1)
	// A server under nohup hands down that a hang-up is ignored, and a closed terminal's jobs would live on. A signal that is caught is not handed down.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	limits.ReserveThreads()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A guest starts on a full disk too, since only its commands can clear that. Each upload tries again.
	_ = os.MkdirAll(config.RuntimeDir, 0o700)
	config.FileTool, config.AgentTool = []string{self, "file"}, []string{self, "agent"}
	// The listener is a duplicate that commands do not inherit, as they would the original.
	inherited := os.NewFile(linkFD, "link")
	config.Links, err = net.FileListener(inherited)
	_ = inherited.Close()
	if err != nil {
		return err
	}
	if config.Gateway, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return err
	}
	return Serve(config)
}
