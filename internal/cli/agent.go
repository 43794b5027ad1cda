package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

func (c *cli) agentCommand() *cobra.Command {
	install := c.remote("install NAME...", "Have the server install agents now, and not on their first use", c.installAgents)
	install.ValidArgsFunction = c.live(agentNames)
	install.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("NAME is missing; `foundry agent list` shows the names")
		}
		return nil
	}
	return group("agent", "See and install the agents that a session can have",
		c.remote("list", "List the server's agents, with the model that each has by default", c.listAgents), install)
}

// agentFlag adds --agent.
func (c *cli) agentFlag(command *cobra.Command, name *contracts.AgentName, byDefault string) {
	command.Flags().StringVar((*string)(name), "agent", "", "the `name` of the agent that does the work, from \"foundry agent list\""+byDefault)
}

func (c *cli) listAgents(ctx context.Context, api *client.Client, _ []string) error {
	agents, err := api.Agents(ctx)
	if err != nil {
		return err
	}
	if err := c.showAgents(agents); err != nil || c.json {
		return err
	}
	for _, agent := range agents {
		for _, note := range []string{agent.Error, agent.NoRoute} {
			if note != "" {
				c.notef("%s: %s", agent.Name, note)
			}
		}
	}
	return nil
}

func (c *cli) showAgents(agents []contracts.Agent) error {
	return show(c, agents, func(agents []contracts.Agent) [][]string {
		return tableOf(agents, []string{"AGENT", "STATUS", "VERSION", "SIZE", "MODEL", "TITLE"}, func(agent contracts.Agent) []string {
			var size string
			if agent.Bytes > 0 {
				size = strings.ReplaceAll(megabytes(agent.Bytes), " ", "")
			}
			return []string{string(agent.Name), string(agent.Status), agent.Version, size, cmp.Or(agent.Route, "none"), agent.Title}
		})
	})
}

// installAgents goes on after a failure, and shows those that can be used.
func (c *cli) installAgents(ctx context.Context, api *client.Client, names []string) error {
	agents := []contracts.Agent{}
	var failures []error
	for _, name := range names {
		m := meter{to: c.Stderr, name: plain.Printable(name)}
		if c.redraws() {
			m.redraw = c.progress
		}
		agent, err := api.InstallAgent(ctx, contracts.AgentName(name), m.show)
		switch c.spinner.stop(); {
		case err == nil:
			agents = append(agents, agent)
		case ctx.Err() != nil:
			c.notef("The server goes on installing %s; `foundry agent list` shows when it is done.", name)
			return err
		default:
			failures = append(failures, err)
		}
	}
	return errors.Join(append(failures, c.showAgents(agents))...)
}

// unknownStride is how many bytes lie between a log's lines if the total is not known.
const unknownStride = 50e6

// meter shows an installation's progress: on a terminal as one line, and in a log as a line for each quarter.
type meter struct {
	to   io.Writer
	name string
	// redraw is nil for a log.
	redraw func(text string)
	// begun says that something is shown, and logged is Done as of a log's last line.
	begun  bool
	logged int64
}

func (m *meter) show(p contracts.AgentProgress) {
	text, stride := "Installing "+m.name+"…", int64(unknownStride)
	if p.Total > 0 {
		text, stride = fmt.Sprintf("%s %d%% of %s", text, min(100*p.Done/p.Total, 100), megabytes(p.Total)), max(p.Total/4, 1)
	} else if p.Done > 0 {
		text += " " + megabytes(p.Done)
	}
	if m.redraw != nil {
		m.redraw(text)
	} else if !m.begun || p.Done/stride > m.logged/stride {
		m.logged = p.Done
		fmt.Fprintln(m.to, text)
	}
	m.begun = true
}

// megabytes rounds up, so that only nothing is 0.
func megabytes(bytes int64) string { return fmt.Sprintf("%d MB", (bytes+999_999)/1e6) }
