package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/plain"
)

// A server has the first of these to show that it answers, which is longer than it waits for its database, and the second for its checks.
const (
	serverPatience    = 20 * time.Second
	diagnosisPatience = 3 * time.Minute
)

func (c *cli) doctorCommand() *cobra.Command {
	var flags config.Flags
	command := c.local("doctor", "Check all that the server depends on, and say how to fix what fails", func(ctx context.Context, _ []string) error {
		flags.Home = c.home
		c.progress("Checking")
		diagnosis, err := c.diagnose(ctx, flags)
		// Checks that were cut off have found nothing.
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if c.json {
			err = printJSON(c, diagnosis)
		} else {
			err = c.printDiagnosis(diagnosis)
		}
		if err == nil && diagnosis.Failed() {
			return exitError{code: exitFailed}
		}
		return err
	})
	command.Long = command.Short + ".\n\nA running server makes the checks itself, for its owner. With none, this command makes them on the\n" +
		"settings that `foundry serve` would load, and changes nothing. Each model route gets a request of a\nfew tokens. It exits 1 if a check has failed."
	command.Example = `  foundry doctor
  foundry doctor --model openai/gpt-5.5
  foundry doctor --json | jq '.findings[] | select(.status == "failed")'`
	command.Flags().StringVar(&flags.Model, "model", "", "the model routes to try in place of the default ones, as PROVIDER/MODEL,…")
	command.Flags().StringVar(&flags.Listen, "listen", "", "with no server running: the address that `serve` would be given")
	command.Flags().StringVar(&flags.DatabaseURL, "database-url", "", "with no server running: the PostgreSQL that `serve` would be given")
	return command
}

func (c *cli) diagnose(ctx context.Context, flags config.Flags) (contracts.Diagnosis, error) {
	found, err := c.findServer()
	// A data folder that cannot be used has no server, and the checks say why.
	if errors.Is(err, home.ErrNoServer) || err != nil && found.source == fromDataFolder {
		return c.Diagnose(ctx, flags)
	} else if err != nil {
		return contracts.Diagnosis{}, err
	}
	if flags.Listen != "" || flags.DatabaseURL != "" {
		return contracts.Diagnosis{}, fmt.Errorf("the server at %s checks its own settings; leave out --listen and --database-url, or name an unused data folder with --home", found.url)
	}
	diagnosis, err := c.askForDiagnosis(ctx, found, flags.Model)
	if code := contracts.CodeOf(err); err == nil || code != "" && code != contracts.CodeUnavailable {
		return diagnosis, err
	}

	silent := contracts.Finding{
		Check: "server", Status: contracts.FindingFailed, Detail: fmt.Sprintf("The server cannot make the checks (%v).", err),
		Fix: "Check the address, and see the server's log. On its machine, `foundry doctor --home FOLDER` with no FOUNDRY_URL works without it.",
	}
	if found.dir == "" {
		return contracts.Diagnosis{Findings: []contracts.Finding{silent}}, nil
	}
	silent.Fix = "See the other findings and the server's log, and restart it if they show no cause."
	diagnosis, err = c.Diagnose(ctx, flags)
	diagnosis.Findings = append([]contracts.Finding{silent}, diagnosis.Findings...)
	return diagnosis, err
}

func (c *cli) askForDiagnosis(ctx context.Context, found server, routes string) (contracts.Diagnosis, error) {
	api, err := c.clientOf(found)
	if err != nil {
		return contracts.Diagnosis{}, err
	}
	prompt, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	if _, err := api.Status(prompt); err != nil {
		return contracts.Diagnosis{}, err
	}
	ctx, cancel = context.WithTimeout(ctx, diagnosisPatience)
	defer cancel()
	return api.Diagnose(ctx, routes)
}

// printDiagnosis makes no table, since a fix must be neither cut nor broken across lines.
func (c *cli) printDiagnosis(diagnosis contracts.Diagnosis) error {
	const statusWidth = len(contracts.FindingSkipped) + 2
	var text strings.Builder
	counts := map[contracts.FindingStatus]int{}
	for i, f := range diagnosis.Findings {
		counts[f.Status]++
		status := plain.Printable(fmt.Sprintf("%-*s", statusWidth, f.Status))
		if c.colours(c.Stdout) {
			status = paint(statusStyle(status), status)
		}
		fmt.Fprintf(&text, "%s%s\n", status, plain.Printable(strings.TrimSpace(f.Check+" "+f.Subject)+": "+f.Detail))
		// Neighbours that share a fix have it after the last of them.
		if next := diagnosis.Findings[i+1:]; f.Fix != "" && (len(next) == 0 || next[0].Fix != f.Fix) {
			fmt.Fprintf(&text, "%*sFix: %s\n", statusWidth, "", plain.Printable(f.Fix))
		}
	}
	_, err := fmt.Fprint(c.results(), text.String())
	c.notef("\n%d failed, %d with a warning, %d skipped, %d ok.",
		counts[contracts.FindingFailed], counts[contracts.FindingWarning], counts[contracts.FindingSkipped], counts[contracts.FindingOK])
	return err
}
