package cli

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/internal/check"
)

// shellWord finds the words of an example, and shellEnd what follows foundry's own.
var (
	shellWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s)]+|\)`)
	shellEnd  = regexp.MustCompile(`^[|<>&;)#]`)
)

func argumentsIn(example string) (args []string) {
	for _, word := range shellWord.FindAllString(example[strings.LastIndex(example, "foundry "):], -1)[1:] {
		if shellEnd.MatchString(word) {
			break
		}
		args = append(args, strings.Trim(word, `"'`))
	}
	return args
}

// parse takes a command line as far as it goes without running it, and returns the command's path.
func parse(args []string) (string, error) {
	command, args, err := Commands().Find(args)
	if err == nil {
		err = command.ParseFlags(args)
	}
	if err != nil {
		return "", err
	}
	return command.CommandPath(), cmp.Or(command.ValidateArgs(command.Flags().Args()), command.ValidateRequiredFlags(), command.ValidateFlagGroups())
}

func TestEveryCommandHasAnExampleAndEveryExampleParses(t *testing.T) {
	t.Parallel()
	for command := range commandsOf(Commands()) {
		shown := command.HasSubCommands()
		for example := range strings.Lines(command.Example) {
			if !strings.Contains(example, "foundry ") || strings.HasPrefix(strings.TrimSpace(example), "#") {
				continue
			}
			path, err := parse(argumentsIn(example))
			if shown = shown || path == command.CommandPath(); err != nil {
				t.Errorf("the example %q: %v", example, err)
			}
		}
		if !shown {
			t.Errorf("`%s` has no example; add one to examples.txt", command.CommandPath())
		}
	}
	for _, wrong := range []string{"foundry task lst", "foundry task list --nothing", "foundry task view a b", "foundry task archive", "foundry task rewind a"} {
		if _, err := parse(argumentsIn(wrong)); err == nil {
			t.Errorf("%q would pass as an example", wrong)
		}
	}
}

func TestHelpIsBrokenBetweenWords(t *testing.T) {
	t.Parallel()
	noun := group("task", "Short", &cobra.Command{Use: "view", Short: "Show a task with --json"})
	noun.Long = "One\ntwo three four five --since-review\n\nSix"
	reflow(noun, 30)
	check.Equal(t, "the description", noun.Long, "One two three four five\n--since-review\n\nSix")
	check.Equal(t, "the verb", noun.Commands()[0].Short, "Show a task with\n              --json")
}

func TestEveryCommandIsUnderAHeading(t *testing.T) {
	t.Parallel()
	for command := range commandsOf(Commands()) {
		if command.HasParent() && len(command.Parent().Groups()) > 0 && command.GroupID == "" {
			t.Errorf("`%s` is in no section of the help", command.CommandPath())
		}
	}
}
