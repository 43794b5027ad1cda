package cli

import (
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

//go:generate go run ./refgen ../../docs/cli.md

// Commands returns the root command, to describe and not to run.
func Commands() *cobra.Command { return (&cli{}).root() }

// commandsOf yields a command and all below it.
func commandsOf(command *cobra.Command) iter.Seq[*cobra.Command] {
	return func(yield func(*cobra.Command) bool) {
		for queue := []*cobra.Command{command}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Commands()...)
		}
	}
}

// section adds verbs under a heading of the help.
func section(noun *cobra.Command, title string, verbs ...*cobra.Command) {
	noun.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, verb := range verbs {
		verb.GroupID = title
	}
	noun.AddCommand(verbs...)
}

// rootSections are the headings of the root's help, with the commands under each.
var rootSections = []struct {
	title string
	names []string
}{
	{"Work", []string{"task", "session", "repo", "open", "tui", "tmux", "exec"}},
	{"Set up repositories and agents", []string{"workflow", "schedule", "secret", "agent", "model", "sandbox-provider"}},
	{"Manage a team", []string{"auth", "org", "member", "token", "history", "usage", "budget"}},
	{"Run the server", []string{"serve", "status", "doctor", "backup", "restore", "node", "delivery", "announce"}},
	{"About this program", []string{"completion", "version"}},
}

func (c *cli) addHelp(root *cobra.Command) {
	for _, s := range rootSections {
		section(root, s.title)
		for _, command := range root.Commands() {
			if slices.Contains(s.names, command.Name()) {
				command.GroupID = s.title
			}
		}
	}
	root.SetHelpCommandGroupID(rootSections[len(rootSections)-1].title)
	root.Example = `  foundry serve
  foundry repo add acme/api
  foundry task create --repo acme/api --follow "Fix the flaky retry test"
  foundry task diff task_k3x9w2
  foundry task publish task_k3x9w2`
	addExamples(root)
	root.SetUsageTemplate(strings.NewReplacer(
		// A noun's own usage line already says this.
		"\n  {{.CommandPath}} [command]{{end}}", "{{end}}",
		"Flags.FlagUsages ", fmt.Sprintf("Flags.FlagUsagesWrapped %d ", widthOf(c.Stdout)),
	).Replace(root.UsageTemplate()))
}

// examples has command lines, each after any comments on it.
//
//go:embed examples.txt
var examples string

// addExamples puts each example in the help of the last foundry command in its line.
func addExamples(root *cobra.Command) {
	var example string
	for line := range strings.Lines(examples) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if example += "  " + line; strings.HasPrefix(line, "#") {
			continue
		}
		command := root
		for _, word := range strings.Fields(line[strings.LastIndex(line, "foundry "):])[1:] {
			i := slices.IndexFunc(command.Commands(), func(sub *cobra.Command) bool { return sub.Name() == word })
			if i < 0 {
				break
			}
			command = command.Commands()[i]
		}
		command.Example = strings.Trim(command.Example+"\n"+example, "\n")
		example = ""
	}
}
