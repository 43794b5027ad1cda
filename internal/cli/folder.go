package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/gitfolder"
)

// fromFolder is the annotation of a command whose first argument, or of a flag whose value, the current folder can supply.
const fromFolder = "from-folder"

// orCurrent lets the first argument, a REPO, TASK or SESSION, be left out for that of the current folder.
// It is not for a command that changes a task: the branch that happens to be checked out must not decide which.
func orCurrent(command *cobra.Command) *cobra.Command {
	name := argumentsOf(command)[0]
	command.Use = strings.Replace(command.Use, " "+name, " ["+name+"]", 1)
	command.Annotations = map[string]string{fromFolder: name}
	byDefault := "that of the branch which is checked out in the current folder"
	if name == "REPO" {
		byDefault = "that of the current folder's git remote"
	}
	command.Long = fmt.Sprintf("%s\n\n%s is by default %s.", cmp.Or(command.Long, command.Short+"."), name, byDefault)
	return command
}

// repoFlag adds the --repo of a command that needs a repository. That of a list, which only narrows it, is a plain flag.
func repoFlag(command *cobra.Command, repository *string) {
	command.Flags().StringVar(repository, "repo", "", "the `repository`, as OWNER/NAME or by its URL (default: the current folder's)")
	cobra.CheckErr(command.Flags().SetAnnotation("repo", fromFolder, []string{"REPO"}))
}

// folderError is why the current folder supplies nothing, as opposed to a failure of the server.
type folderError struct{ error }

// missing makes a wrong usage of it that the folder could not supply an argument.
func missing(name string, err error) error {
	if _, ok := errors.AsType[folderError](err); ok {
		return exitError{exitUsage, fmt.Errorf("%s is missing, and %w", name, err)}
	}
	return err
}

func (c *cli) folder() gitfolder.Folder { return gitfolder.Folder{Environ: c.Environ} }

// remotes returns at least one.
func (c *cli) remotes(ctx context.Context) ([]gitfolder.Remote, error) {
	remotes, err := c.folder().Remotes(ctx)
	if err == nil && len(remotes) == 0 {
		err = errors.New("this folder has no remote on GitHub")
	}
	if err != nil {
		return nil, folderError{err}
	}
	return remotes, nil
}

// oneRemote refuses to take the first of several repositories if its remote's name does not speak for it.
func oneRemote(remotes []gitfolder.Remote) error {
	first := remotes[0]
	other := slices.IndexFunc(remotes, func(r gitfolder.Remote) bool { return !strings.EqualFold(r.FullName, first.FullName) })
	if other < 0 || first.Preferred() {
		return nil
	}
	return folderError{fmt.Errorf("this folder has remotes for both %s and %s", first.FullName, remotes[other].FullName)}
}

// currentRepository looks only at the remotes that Foundry has, so a person's fork does not hide the team's repository.
func (c *cli) currentRepository(ctx context.Context, api *client.Client) (none contracts.Repository, _ error) {
	remotes, err := c.remotes(ctx)
	if err != nil {
		return none, err
	}
	repositories, err := api.Repositories(ctx, client.RepositoryFilter{})
	if err != nil {
		return none, err
	}
	find := func(remote gitfolder.Remote) int {
		return slices.IndexFunc(repositories, func(r contracts.Repository) bool { return remote.Is(r.URL) })
	}
	known := slices.DeleteFunc(slices.Clone(remotes), func(remote gitfolder.Remote) bool { return find(remote) < 0 })
	if len(known) == 0 {
		return none, folderError{fmt.Errorf("this folder's repository, %s, is not in Foundry; `foundry repo add` adds it", remotes[0].Address())}
	}
	return repositories[find(known[0])], oneRemote(known)
}

// currentTask returns the one on the folder's branch in the folder's repository. Of archived ones, it is the newest.
func (c *cli) currentTask(ctx context.Context, api *client.Client) (none contracts.Task, _ error) {
	branch, err := c.folder().Branch(ctx)
	if err != nil {
		return none, folderError{err}
	}
	repository, err := c.currentRepository(ctx, api)
	if err != nil {
		return none, err
	}
	tasks, err := api.Tasks(ctx, client.TaskFilter{Repository: string(repository.ID), Branch: branch})
	if err != nil {
		return none, err
	}
	if len(tasks) == 0 {
		return none, folderError{fmt.Errorf("no task of %s has this folder's branch, %s; `foundry task list` shows them", repository.FullName, branch)}
	}
	return preferring(tasks, isLive)[0], nil
}
