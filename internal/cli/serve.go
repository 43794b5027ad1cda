package cli

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/observe"
)

func (c *cli) serveCommand() *cobra.Command {
	var (
		flags     config.Flags
		printLink bool
	)
	command := c.local("serve", "Run the server", func(ctx context.Context, _ []string) error {
		flags.Home = c.home
		settings, err := config.Load(flags, c.Getenv)
		if err != nil {
			return err
		}
		if settings.Observe.LogFormat == observe.LogJSON {
			return c.serveForCollector(ctx, settings, printLink)
		}
		return c.Serve(ctx, settings, func(url string, status contracts.Status) {
			if c.json {
				c.printReady(url, status)
			} else {
				c.greet(ctx, settings, url, status, printLink)
			}
		})
	})
	command.Flags().StringVar(&flags.Listen, "listen", "", "the address to serve on (default 127.0.0.1:7741)")
	command.Flags().StringVar(&flags.DatabaseURL, "database-url", "", "a PostgreSQL to use, in place of running one")
	command.Flags().StringVar(&flags.Model, "model", "", "model routes in failover order, as PROVIDER/MODEL,…")
	command.Flags().BoolVar(&printLink, "print-link", false, "print the owner's sign-in link even if stderr is not a terminal")
	return command
}

// readyServer is what `serve --json` prints.
type readyServer struct {
	URL string `json:"url"`
	contracts.Status
}

func (c *cli) printReady(url string, status contracts.Status) {
	// A server is not stopped over a closed stdout.
	_ = printJSON(c, readyServer{url, status})
}

func (c *cli) greet(ctx context.Context, settings config.Config, url string, status contracts.Status, printLink bool) {
	c.notef("Foundry %s is at %s, with its data in %s.", status.Version, url, settings.Home)
	if settings.PublicURL != nil {
		c.notef("Its public address is %s.", settings.PublicURL)
	}
	for _, problem := range status.Problems {
		c.notef("  ! %s", problem)
	}
	// The link is the owner's, and a service's log has other readers.
	if printLink || isTerminal(c.Stderr) {
		c.offerLink(ctx, settings.Home)
	} else {
		c.notef("Sign in to the web app with `foundry open`.")
	}
	if len(status.Problems) == 0 {
		c.notef("Or begin in another terminal, with `foundry repo add OWNER/NAME`.")
	}
}

// serveForCollector keeps all of stderr JSON, but for a link that has been asked for.
func (c *cli) serveForCollector(ctx context.Context, settings config.Config, printLink bool) error {
	log := slog.New(observe.NewHandler(c.Stderr, observe.LogJSON, settings.Observe.LogLevel))
	err := c.Serve(ctx, settings, func(url string, status contracts.Status) {
		log.InfoContext(ctx, "the server has started", "version", status.Version, "url", url, "home", settings.Home)
		for _, problem := range status.Problems {
			log.WarnContext(ctx, "the server lacks something", "problem", problem)
		}
		if c.json {
			c.printReady(url, status)
		} else if printLink {
			c.offerLink(ctx, settings.Home)
		}
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	log.ErrorContext(ctx, "the server has stopped", "error", err)
	return exitError{code: exitFailed}
}

func (c *cli) offerLink(ctx context.Context, dir home.Dir) {
	link, err := ownersLink(ctx, dir)
	if err != nil {
		c.notef("No sign-in link could be made (%v); try `foundry open`.", err)
		return
	}
	c.notef("\nSign in to the web app with this link, which works once. `foundry open` makes another.\n\n  %s\n", link)
}

// ownersLink asks the server of a data folder, whatever FOUNDRY_URL and FOUNDRY_TOKEN say.
func ownersLink(ctx context.Context, dir home.Dir) (string, error) {
	url, token, err := dir.Server()
	if err != nil {
		return "", err
	}
	api, err := ownClient(dir, url, token)
	if err != nil {
		return "", err
	}
	link, err := api.CreateSignInLink(ctx)
	return api.SignInURL(link, ""), err
}
