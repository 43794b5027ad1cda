package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

const (
	taskKind    = "task_"
	sessionKind = "session_"
	// shortLength is how much of an id a terminal's table shows after the kind: 30 of its 80 bits.
	shortLength = 6
	// minBare keeps a short word, such as a mistyped branch, from passing for the start of an id without its kind.
	minBare = 4
	// maxCandidates bounds the list of what an ambiguous name may mean.
	maxCandidates = 10
)

var (
	wholeID = regexp.MustCompile(`^(?:task|session)_[a-z2-7]{16}$`)
	idStart = regexp.MustCompile(`^[a-z2-7]{1,16}$`)
)

// shortID leaves alone whatever is not the id of a task or a session.
func shortID(text string) string {
	if !wholeID.MatchString(text) {
		return text
	}
	return text[:strings.Index(text, "_")+1+shortLength]
}

// prefixOf returns what the id of a kind starts with if ref names it, and "" if ref cannot.
func prefixOf(kind, ref string) string {
	if rest, hasKind := strings.CutPrefix(ref, kind); idStart.MatchString(rest) && (hasKind || len(rest) >= minBare) {
		return kind + rest
	}
	return ""
}

// resolve gives the running command what it takes from the current folder, and
// whole ids for its arguments TASK and SESSION and its flags --task and --session.
func (c *cli) resolve(ctx context.Context, api *client.Client, args []string) (_ []string, err error) {
	args, flags := slices.Clone(args), c.running.Flags()
	// A script's unset variable would otherwise lift a list's filter.
	for _, name := range []string{"repo", "task", "session", "org"} {
		if flag := flags.Lookup(name); flag != nil && flag.Changed && flag.Value.Type() == "string" && flag.Value.String() == "" {
			return nil, exitError{exitUsage, fmt.Errorf("--%s is empty", name)}
		}
	}
	if name := c.running.Annotations[fromFolder]; name != "" && len(args) == 0 {
		current, err := c.current(ctx, api, name)
		if err != nil {
			return nil, missing(name, err)
		}
		args = []string{current}
	}
	if flag := flags.Lookup("repo"); flag != nil && flag.Annotations[fromFolder] != nil && !flag.Changed {
		repository, err := c.current(ctx, api, "REPO")
		if err == nil {
			err = flag.Value.Set(repository)
		}
		if err != nil {
			return nil, missing("--repo", err)
		}
		c.notef("In %s, the repository of this folder.", repository)
	}
	for i, name := range argumentsOf(c.running) {
		if i < len(args) {
			if args[i], err = c.idOf(ctx, api, strings.Trim(name, "[]"), args[i]); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range []string{"task", "session"} {
		if flag := flags.Lookup(name); flag != nil && flag.Value.String() != "" {
			id, err := c.idOf(ctx, api, strings.ToUpper(name), flag.Value.String())
			if err == nil {
				err = flag.Value.Set(id)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return args, nil
}

// current returns the current folder's REPO, or its task for a TASK or a SESSION.
func (c *cli) current(ctx context.Context, api *client.Client, name string) (string, error) {
	if name == "REPO" {
		repository, err := c.currentRepository(ctx, api)
		return repository.FullName, err
	}
	task, err := c.currentTask(ctx, api)
	return string(task.ID), err
}

// candidate is something that a name may mean.
type candidate struct {
	id   string
	task contracts.Task
}

// idOf returns the id that a TASK or a SESSION stands for, and any other argument as it is.
// A whole id is not looked for, since a trial or a deleted task is in no list.
func (c *cli) idOf(ctx context.Context, api *client.Client, name, ref string) (string, error) {
	ofSession := name == "SESSION"
	switch whole := wholeID.MatchString(ref); {
	case name != "TASK" && !ofSession, whole && ofSession == strings.HasPrefix(ref, sessionKind):
		return ref, nil
	case whole && ofSession:
		task, err := api.Task(ctx, contracts.TaskID(ref))
		if err != nil {
			return "", err
		}
		return c.sessionOf(task)
	}
	found, err := c.candidates(ctx, api, ref, ofSession)
	switch {
	case err != nil:
		return "", err
	case len(found) > 1:
		return "", c.ambiguous(ctx, api, ref, found)
	case len(found) == 1 && ofSession && strings.HasPrefix(found[0].id, taskKind):
		return c.sessionOf(found[0].task)
	case len(found) == 1:
		return found[0].id, nil
	case ofSession:
		return "", contracts.Problemf(contracts.CodeNotFound,
			"no session %.200q was found, and no task; `foundry task list` shows the tasks, and `foundry session list TASK` their sessions", ref)
	}
	return "", contracts.Problemf(contracts.CodeNotFound, "no task %.200q was found; give an id from `foundry task list`, its start, or a branch", ref)
}

// candidates takes a name for a branch before it takes it for the start of an id. A branch
// does not hide an id that is written with its kind, since that is what a table shows.
func (c *cli) candidates(ctx context.Context, api *client.Client, ref string, withSessions bool) (found []candidate, _ error) {
	add := func(id string, task contracts.Task) {
		if !slices.ContainsFunc(found, func(other candidate) bool { return other.id == id }) {
			found = append(found, candidate{id, task})
		}
	}
	tasks, err := c.tasksOn(ctx, api, ref)
	for _, task := range tasks {
		add(string(task.ID), task)
	}
	if len(found) > 0 && idStart.MatchString(ref) {
		return found, err
	}
	if prefix := prefixOf(taskKind, ref); err == nil && prefix != "" {
		tasks, err = api.Tasks(ctx, client.TaskFilter{IDPrefix: prefix, Limit: maxCandidates + 1})
		for _, task := range tasks {
			add(string(task.ID), task)
		}
	}
	if prefix := prefixOf(sessionKind, ref); err == nil && prefix != "" && withSessions {
		tasks, err = api.Tasks(ctx, client.TaskFilter{SessionIDPrefix: prefix, Limit: maxCandidates + 1})
		for _, task := range tasks {
			for _, session := range sessionsOf(task) {
				if strings.HasPrefix(string(session.ID), prefix) {
					add(string(session.ID), task)
				}
			}
		}
	}
	return found, err
}

// sessionsOf includes the conversation about the task.
func sessionsOf(task contracts.Task) []contracts.TaskSession {
	if task.AskSessionID == "" {
		return task.Sessions
	}
	return append(slices.Clip(task.Sessions), contracts.TaskSession{ID: task.AskSessionID, Title: "Ask"})
}

// tasksOn keeps to the current folder's repository, if it has one, and then prefers a branch's live tasks to its archived ones.
func (c *cli) tasksOn(ctx context.Context, api *client.Client, branch string) ([]contracts.Task, error) {
	// An empty filter would select all.
	if branch == "" {
		return nil, nil
	}
	tasks, err := api.Tasks(ctx, client.TaskFilter{Branch: branch})
	if len(tasks) == 0 {
		return nil, err
	}
	if here, err := c.currentRepository(ctx, api); err == nil {
		elsewhere := tasks[0].ID
		if tasks = slices.DeleteFunc(tasks, func(task contracts.Task) bool { return task.RepositoryID != here.ID }); len(tasks) == 0 {
			return nil, contracts.Problemf(contracts.CodeNotFound,
				"no task of this folder's repository, %s, has the branch %q; one of another has, such as %s", here.FullName, branch, elsewhere)
		}
	}
	wantsLive := c.running.Name() != "unarchive"
	return preferring(tasks, func(task contracts.Task) bool { return isLive(task) == wantsLive }), nil
}

// concerned has, for a verb that means something only to some sessions, their statuses.
var concerned = map[string][]contracts.SessionStatus{
	"answer": {contracts.SessionWaiting},
	"stop":   {contracts.SessionPending, contracts.SessionRunning, contracts.SessionWaiting},
}

// sessionOf returns the session that a task stands for: the one that the running verb concerns, or else its first.
func (c *cli) sessionOf(task contracts.Task) (string, error) {
	var ids []string
	for _, session := range task.Sessions {
		if slices.Contains(concerned[c.running.Name()], session.Status) {
			ids = append(ids, string(session.ID))
		}
	}
	if len(ids) > 1 {
		return "", fmt.Errorf("%s has several sessions to %s; give one of these ids:\n  %s", task.ID, c.running.Name(), strings.Join(ids, "\n  "))
	}
	return append(ids, string(task.Sessions[0].ID))[0], nil
}

func isLive(task contracts.Task) bool { return task.Status != contracts.TaskArchived }

// preferring keeps the tasks that are wanted, or all if none is.
func preferring(tasks []contracts.Task, wanted func(contracts.Task) bool) []contracts.Task {
	if !slices.ContainsFunc(tasks, wanted) {
		return tasks
	}
	return slices.DeleteFunc(tasks, func(task contracts.Task) bool { return !wanted(task) })
}

func (c *cli) ambiguous(ctx context.Context, api *client.Client, ref string, found []candidate) error {
	// The candidates are text even with --json.
	name, err := c.onStderr().repositoryNames(ctx, api)
	if err != nil {
		return err
	}
	var list strings.Builder
	for _, one := range found[:min(len(found), maxCandidates)] {
		fmt.Fprintf(&list, "\n  %s  %s  %s  %s", one.id, one.task.Status, name(one.task.RepositoryID), plain.FirstWords(one.task.Title))
	}
	if len(found) > maxCandidates {
		list.WriteString("\n  and more")
	}
	return fmt.Errorf("%q is ambiguous; give one of these ids:%s", ref, &list)
}
