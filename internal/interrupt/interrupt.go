// Package interrupt turns the signals that end a program into a context.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

type interruptsKey struct{}

// Context returns one that ends at the first SIGINT or SIGTERM. A second is no longer caught, and ends the program at once.
func Context() context.Context {
	interrupts, terminations := catch(os.Interrupt), catch(syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), interruptsKey{}, interrupts))
	go func() {
		select {
		case <-interrupts:
		case <-terminations:
		}
		signal.Stop(interrupts)
		signal.Stop(terminations)
		cancel()
	}()
	return ctx
}

// Hold leaves Ctrl-C to another program on the terminal, until release is called. Ignoring the signal would have that one ignore it too.
func Hold(ctx context.Context) (release func()) {
	interrupts, ok := ctx.Value(interruptsKey{}).(chan os.Signal)
	if !ok {
		return func() {}
	}
	sink := catch(os.Interrupt)
	signal.Stop(interrupts)
	return func() {
		// Stopping a channel waits for the signals that are on their way.
		signal.Stop(catch(os.Interrupt))
		if ctx.Err() == nil {
			signal.Notify(interrupts, os.Interrupt)
		}
		signal.Stop(sink)
	}
}

func catch(which os.Signal) chan os.Signal {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, which)
	return caught
}
