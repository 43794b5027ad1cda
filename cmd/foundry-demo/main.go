// Command foundry-demo runs the foundry beside it on stand-ins for GitHub and a model.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/foundry-agents/foundry/internal/demo"
	"github.com/foundry-agents/foundry/internal/install"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "foundry-demo:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	program, err := install.Beside("foundry")
	if err != nil {
		return err
	}
	return demo.Run(ctx, demo.Options{
		Program: program, Listen: os.Getenv("FOUNDRY_LISTEN"), Out: os.Stdout,
		// A program that reads the directions wants no window.
		Browse: term.IsTerminal(int(os.Stdout.Fd())),
	})
}
