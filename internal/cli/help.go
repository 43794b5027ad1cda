package cli

import (
	"cmp"
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/internal/plain"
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
	for command := range commandsOf(root) {
		if command.Name() == "list" {
			command.Aliases = []string{"ls"}
		}
	}
	root.SetUsageTemplate(strings.NewReplacer(
		// A noun's own usage line already says this.
		"\n  {{.CommandPath}} [command]{{end}}", "{{end}}",
		"Flags.FlagUsages ", fmt.Sprintf("Flags.FlagUsagesWrapped %d ", widthOf(c.Stdout)),
	).Replace(root.UsageTemplate()))
	if width := widthOf(c.Stdout); width > 0 {
		usual := root.HelpFunc()
		root.SetHelpFunc(func(command *cobra.Command, args []string) {
			reflow(command, min(width, widestHelp))
			usual(command, args)
		})
	}
}

// refuseUnknownTopics has `help` answer an unknown command as a noun does. Left to itself, cobra shows the nearest help, and succeeds.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // It has just been added.
	help.Args = func(_ *cobra.Command, args []string) error {
		topic, rest, err := root.Find(args)
		if err != nil || !topic.HasSubCommands() {
			return err
		}
		return topic.ValidateArgs(rest)
	}
}

// widestHelp keeps prose readable on a wide terminal.
const widestHelp = 120

// reflow breaks a command's description, and the summaries of its verbs, between words.
func reflow(command *cobra.Command, width int) {
	paragraphs := strings.Split(cmp.Or(command.Long, command.Short), "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = wrapped(plain.OneLine(paragraph), width)
	}
	command.Long = strings.Join(paragraphs, "\n\n")
	for _, verb := range command.Commands() {
		indent := strings.Repeat(" ", len("  ")+verb.NamePadding()+len(" "))
		verb.Short = strings.ReplaceAll(wrapped(verb.Short, width-len(indent)), "\n", "\n"+indent)
	}
}

// wrapped breaks only at spaces. The libraries also break at a hyphen, which would split a flag.
func wrapped(text string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && lipgloss.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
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
