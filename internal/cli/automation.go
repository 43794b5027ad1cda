package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) repositoryAutomationCommand() *cobra.Command {
	var request contracts.UpdateAutomationRequest
	command := automationVerb(c, "REPO", &request, (*client.Client).RepositoryAutomation, (*client.Client).UpdateRepositoryAutomation)
	command.Flags().Func("label", "start a task when a writer adds the label with this `name`; \"\" for none", func(label string) error {
		request.Label = &label
		return nil
	})
	return command
}

func (c *cli) taskAutomationCommand() *cobra.Command {
	return automationVerb(c, "TASK", &contracts.UpdateAutomationRequest{}, (*client.Client).TaskAutomation, (*client.Client).UpdateTaskAutomation)
}

// automationVerb returns the verb for a repository or a task. It only reads, unless its command line fills the request.
func automationVerb[Ref ~string](c *cli, subject string, request *contracts.UpdateAutomationRequest,
	read func(*client.Client, context.Context, Ref) (contracts.Automation, error),
	update func(*client.Client, context.Context, Ref, contracts.UpdateAutomationRequest) (contracts.Automation, error),
) *cobra.Command {
	command := c.remote("automation "+subject+" [NAME=on|off|inherit …]", "Show or switch what Foundry does by itself for it",
		func(ctx context.Context, api *client.Client, args []string) (err error) {
			var automation contracts.Automation
			if request.Switches == nil && request.CheckAttempts == nil && request.Label == nil {
				automation, err = read(api, ctx, Ref(args[0]))
			} else {
				automation, err = update(api, ctx, Ref(args[0]), *request)
			}
			if err != nil {
				return err
			}
			return c.showAutomation(automation)
		})
	command.Long = command.Short + ".\n\nA task's choice overrules its repository's, and that the default. The position inherit takes a choice back."
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 || strings.Contains(args[0], "=") && !strings.Contains(args[0], "/") {
			return fmt.Errorf("%s is missing", subject)
		}
		for _, pair := range args[1:] {
			if err := addSwitch(&request.Switches, pair); err != nil {
				return err
			}
		}
		return nil
	}
	usage := fmt.Sprintf("the `number` of attempts to fix failed checks, from 1 to %d, or inherit", contracts.MaxCheckAttempts)
	command.Flags().Func("check-attempts", usage, func(text string) error {
		attempts, err := strconv.Atoi(text)
		// To the server 0 means inherit, which is not what somebody who asks for no attempts wants.
		if text != string(contracts.SwitchInherit) && (err != nil || attempts < 1 || attempts > contracts.MaxCheckAttempts) {
			return fmt.Errorf("write a number from 1 to %d, or inherit; for none, switch checks=off", contracts.MaxCheckAttempts)
		}
		request.CheckAttempts = &attempts
		return nil
	})
	return command
}

func automationFlag(command *cobra.Command, switches *map[contracts.Behaviour]contracts.Switch) {
	command.Flags().Func("automation", "overrule one of the repository's switches, as `NAME=on|off`; may be repeated",
		func(pair string) error { return addSwitch(switches, pair) })
}

// addSwitch leaves it to the server to know the names and the positions.
func addSwitch(switches *map[contracts.Behaviour]contracts.Switch, pair string) error {
	name, position, _ := strings.Cut(pair, "=")
	if name == "" || position == "" {
		return fmt.Errorf("%q is no switch; write NAME=on, NAME=off or NAME=inherit", pair)
	}
	if *switches == nil {
		*switches = map[contracts.Behaviour]contracts.Switch{}
	}
	// Completion parses a command line twice, so a repetition is let pass.
	if earlier, named := (*switches)[contracts.Behaviour(name)]; named && earlier != contracts.Switch(position) {
		return errors.New(name + " is switched twice")
	}
	(*switches)[contracts.Behaviour(name)] = contracts.Switch(position)
	return nil
}

func (c *cli) showAutomation(a contracts.Automation) error {
	if c.json {
		return printJSON(c, a)
	}
	rows := tableOf(a.Behaviours, []string{"NAME", "VALUE", "SOURCE", "WHAT IT DOES"}, func(b contracts.BehaviourSetting) []string {
		position := contracts.SwitchOff
		if b.On {
			position = contracts.SwitchOn
		}
		return []string{string(b.Name), string(position), string(b.Source), b.Summary}
	})
	rows = append(rows, []string{"check-attempts", strconv.Itoa(a.CheckAttempts), string(a.CheckAttemptsSource), "Try so often to fix failed checks, and then wait for a person"})
	return c.printTables(rows, present([][]string{{"Handle", "@" + a.Handle}, {"Label", a.Label}, {"Warning", a.Warning}}))
}
