package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

// bashFallback replaces cobra's, which needs the package bash-completion.
const bashFallback = `
__foundry_init_completion()
{
    COMPREPLY=()
    if declare -F _get_comp_words_by_ref >/dev/null; then
        _get_comp_words_by_ref "$@" cur prev words cword
        return
    fi
    local line=${COMP_LINE:0:COMP_POINT}
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    cword=$((${#words[@]} - 1))
    cur=${words[cword]} prev=${words[cword-1]}
}
`

func (c *cli) completionCommand() *cobra.Command {
	command := c.local("completion SHELL", "Print the script that completes commands in bash, zsh or fish", func(_ context.Context, args []string) error {
		switch root := c.running.Root(); args[0] {
		case "bash":
			if err := root.GenBashCompletionV2(c.Stdout, true); err != nil {
				return err
			}
			_, err := io.WriteString(c.Stdout, bashFallback)
			return err
		case "zsh":
			return root.GenZshCompletion(c.Stdout)
		case "fish":
			return root.GenFishCompletion(c.Stdout, true)
		}
		return exitError{exitUsage, fmt.Errorf("the shell is bash, zsh or fish, not %q", args[0])}
	})
	command.Long = command.Short + ".\n\nTasks, sessions, repositories and the like come from the server, and are left out if it has not answered in two seconds."
	return command
}

// addCompletions completes each argument and flag by its name, unless its command has done so.
func (c *cli) addCompletions(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	var (
		tasks, sessions     = c.live(taskNames("")), c.live(sessionNames)
		repositories, orgs  = c.live(repositoryFullNames), c.live(organizationLogins)
		branches, providers = c.live(c.branchNames), oneOf(contracts.SandboxProviderIDs()...)
		roles               = oneOf(contracts.RoleViewer, contracts.RoleMember, contracts.RoleAdmin)
		switches            = oneOf(switchSettings()...)
		files               = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	)
	arguments := map[string]cobra.CompletionFunc{
		"TASK": tasks, "SESSION": sessions, "REPO": repositories, "OTHER": repositories, "ORG": orgs, "PROVIDER": providers, "ROLE": roles,
		"SCOPE": oneOf(contracts.BudgetOrganization, contracts.BudgetPerson, contracts.BudgetTask), "SHELL": oneOf("bash", "zsh", "fish"),
		"NAME=on|off|inherit": switches, "FILE": files, "FILE|DIR": files,
	}
	flags := map[string]cobra.CompletionFunc{
		"task": tasks, "session": sessions, "repo": repositories, "org": orgs, "sandbox-provider": providers, "role": roles,
		"agent": c.live(agentNames), "model": c.live(modelRoutes), "workflow": c.live(c.workflowNames), "base": branches, "on": branches,
		"permissions": oneOf(contracts.PermissionLevels()...), "automation": switches,
		"by":     oneOf(contracts.ByPerson, contracts.ByRepository, contracts.ByModel, contracts.ByDay),
		"export": oneOf(contracts.ExportJSONLines, contracts.ExportCSV),
	}
	for command := range commandsOf(root) {
		if command.ValidArgsFunction == nil && !command.HasSubCommands() {
			command.ValidArgsFunction = byArgument(arguments)
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			complete := flags[flag.Name]
			if value, _ := pflag.UnquoteUsage(flag); value == "file" || value == "folder" {
				complete = files
			}
			if _, has := command.GetFlagCompletionFunc(flag.Name); !has && complete != nil {
				completeFlag(command, flag.Name, complete)
			}
		})
	}
	completeFlag(root, "home", files)
}

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, complete))
}

// byArgument completes the argument that is being typed by its name in the usage. One with "…" may be repeated.
func byArgument(known map[string]cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		names, at := slices.DeleteFunc(argumentsOf(command), func(name string) bool { return name == "…]" }), len(args)
		if strings.Contains(command.Use, "…") {
			at = min(at, len(names)-1)
		}
		if at < len(names) {
			if complete := known[strings.Trim(names[at], "[]…")]; complete != nil {
				return complete(command, args, typed)
			}
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

func oneOf[Word ~string](words ...Word) cobra.CompletionFunc {
	choices := make([]cobra.Completion, len(words))
	for i, word := range words {
		choices[i] = string(word)
	}
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}

func switchSettings() (settings []string) {
	for _, name := range []contracts.Behaviour{
		contracts.BehaviourMentions, contracts.BehaviourReviews, contracts.BehaviourChecks, contracts.BehaviourConflicts, contracts.BehaviourPush,
		contracts.BehaviourVerify, contracts.BehaviourDraft, contracts.BehaviourArchive, contracts.BehaviourOverlap, contracts.BehaviourAnnounce,
	} {
		for _, position := range []contracts.Switch{contracts.SwitchOn, contracts.SwitchOff, contracts.SwitchInherit} {
			settings = append(settings, string(name)+"="+string(position))
		}
	}
	return settings
}

// completionPatience is how long a key press may wait for the server.
const completionPatience = 2 * time.Second

// source asks the server for the words that may follow what has been typed. It calls offer with each, and what it is.
type source func(ctx context.Context, api *client.Client, command *cobra.Command, typed string, offer func(word, about string)) error

// live offers nothing, and says nothing, if no server answers.
func (c *cli) live(ask source) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
		defer cancel()
		if api, err := c.connect(); err == nil {
			api.OnRetry = nil
			_ = ask(ctx, api, command, typed, func(word, about string) {
				if strings.HasPrefix(word, typed) && plainWord.MatchString(word) {
					words = append(words, cobra.CompletionWithDesc(word, plain.OneLine(plain.Printable(about))))
				}
			})
		}
		return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// plainWord is one that means only itself to a shell. Git allows a branch to be named $(anything).
var plainWord = regexp.MustCompile(`^[\pL\pN_./:@+-]+$`)

// ofArchived has a command complete archived tasks.
func (c *cli) ofArchived(command *cobra.Command) *cobra.Command {
	command.ValidArgsFunction = byArgument(map[string]cobra.CompletionFunc{"TASK": c.live(taskNames(contracts.TaskArchived))})
	return command
}
