package checkout

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// Deps is what the actor's jobs work with.
type Deps struct {
	DB        *pgxpool.Pool
	GitHub    *github.Client
	Sandboxes *sandbox.Pool
	// Name reads what a repository is called on GitHub.
	Name func(context.Context, contracts.RepositoryID) (github.Name, error)
}

// job is one run of one stage.
type job struct {
	Deps
	row
	operation operation
	sandbox   *sandbox.Sandbox
	name      github.Name
	report    message.OperationEnded
}

var stages = map[stage]func(*job, context.Context) error{
	stageClone:    (*job).clone,
	stageSetup:    (*job).setup,
	stageCapture:  (*job).capture,
	stageCommit:   (*job).commit,
	stagePush:     (*job).push,
	stagePreserve: (*job).preserve,
}

func (d Deps) owed(s state) []kernel.Job {
	if len(s.line) == 0 {
		return nil
	}
	first := s.line[0]
	return []kernel.Job{{
		Name: first.name(),
		Run: func(ctx context.Context) (_ kernel.Command, err error) {
			j := &job{Deps: d, row: s.row, operation: first, sandbox: d.Sandboxes.Open(s.SandboxID)}
			j.report = message.OperationEnded{TaskID: s.TaskID, Operation: first.name()}
			if j.name, err = d.Name(ctx, s.RepositoryID); err == nil {
				err = stages[first.Stage](j, ctx)
			}
			return j.report, err
		},
		Failed: func(cause string) kernel.Command {
			return message.OperationEnded{TaskID: s.TaskID, Operation: first.name(), Error: cause}
		},
	}}
}

func (j *job) commit(ctx context.Context) (err error) {
	if j.report.RemoteTip, err = j.GitHub.BranchTip(ctx, j.name, j.Branch); err != nil {
		return err
	}
	j.report.Commit, err = j.sandbox.Commit(ctx, j.operation.name(), sandbox.Commit{
		URL: j.GitHub.GitURL(j.name), Branch: j.Branch, Message: j.operation.Message, RemoteTip: j.report.RemoteTip, Published: j.Published,
	})
	return err
}

// push believes GitHub and not the sandbox: a push may fail after it has
// landed, and a sandbox may claim one that it never made.
func (j *job) push(ctx context.Context) error {
	if j.PushOld == j.PushNew {
		return nil
	}
	pushErr := j.sandbox.Push(ctx, j.operation.name(), j.GitHub.GitURL(j.name), j.Branch, j.PushNew)
	tip, err := j.GitHub.BranchTip(ctx, j.name, j.Branch)
	switch {
	case err == nil && tip == j.PushNew:
		return nil
	case pushErr != nil:
		return pushErr
	case err != nil:
		return err
	}
	return fmt.Errorf("after the push of %.12s, GitHub has the branch at %.12q; publish again", j.PushNew, tip)
}
