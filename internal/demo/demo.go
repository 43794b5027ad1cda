// Package demo runs the real foundry program against stand-ins for GitHub and a
// model, with two sample repositories and a task in each state.
//
// Only the model's replies are scripted: its calls go through the real tools, in
// real sandboxes. All of it lives in a temporary folder, which is removed at
// the end. It reads none of the user's credentials.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
	"github.com/foundry-agents/foundry/internal/standin/stage"
)

const tour = `
Foundry is running on two stand-ins: a GitHub with two sample repositories, and a
scripted model whose price is made up. The server, its database and the sandboxes are real.

This link signs one browser in, and shows the task that has just started:

    %[1]s

In another terminal, the first command gives a new link and the others use that task:

    export FOUNDRY_HOME=%[2]s PATH=%[3]s:"$PATH"
    foundry open --print
    foundry session log %[4]s --follow
    foundry task diff %[5]s
    foundry task publish %[5]s

Ctrl-C ends the demo and removes its data.
`

// Options describe a run of the demo.
type Options struct {
	// Program is the path of foundry.
	Program string
	// Listen is the server's address; by default a free port on loopback.
	Listen string
	// Out gets the directions.
	Out io.Writer
	// Browse shows the web app in the user's browser, if there is one.
	Browse bool
}

type demo struct {
	*stage.Stage
	options      Options
	model        model
	organization contracts.OrganizationID
	repositories []*fakegithub.Repository
}

// Run runs the demo until ctx ends.
func Run(ctx context.Context, options Options) (err error) {
	d := &demo{options: options}
	fmt.Fprintln(options.Out, "Starting the server, and playing the sample's tasks…")
	d.Stage, err = stage.Start(ctx, stage.Options{
		Program: options.Program, Script: d.model.script, Listen: options.Listen, Log: os.Stderr, Env: map[string]string{"FOUNDRY_LOG_LEVEL": "error"},
	})
	if err == nil {
		defer func() { err = errors.Join(err, d.Close()) }()
		err = d.run(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (d *demo) run(ctx context.Context) error {
	for _, problem := range d.Status.Problems {
		fmt.Fprintln(d.options.Out, "!", problem)
	}
	if err := d.addRepositories(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.runChecks(ctx) })
	group.Go(func() error {
		if err := d.seed(ctx); err != nil {
			return fmt.Errorf("play the sample's tasks: %w", err)
		}
		return d.open(ctx)
	})
	group.Go(func() error {
		select {
		case <-d.Exited():
			return errors.New("the server has stopped")
		case <-ctx.Done():
			return nil
		}
	})
	return group.Wait()
}

// open starts the live task, and leads the user to it.
func (d *demo) open(ctx context.Context) error {
	d.model.paced.Store(true)
	task, err := d.begin(ctx, fixRetry)
	if err != nil {
		return err
	}
	link, err := d.Client.CreateSignInLink(ctx)
	if err != nil {
		return fmt.Errorf("make a sign-in link: %w", err)
	}
	fmt.Fprintf(d.options.Out, tour, d.Client.SignInURL(link, "/tasks/"+string(task.ID)),
		quoted(string(d.Home)), quoted(filepath.Dir(d.options.Program)), task.Sessions[0].ID, task.ID)
	if d.options.Browse {
		// A browser needs the user's environment. If none opens, the printed link serves.
		browse := exec.CommandContext(ctx, d.options.Program, "open", string(task.ID))
		browse.Env = append(os.Environ(), "FOUNDRY_HOME="+string(d.Home), "FOUNDRY_URL=", "FOUNDRY_TOKEN=")
		_ = browse.Run()
	}
	return nil
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
