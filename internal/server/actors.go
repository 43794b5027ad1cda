package server

import (
	"github.com/foundry-agents/foundry/actors/announcer"
	"github.com/foundry-agents/foundry/actors/app"
	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/githubdata"
	"github.com/foundry-agents/foundry/actors/githubdata/mirror"
	"github.com/foundry-agents/foundry/actors/history"
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/listener"
	"github.com/foundry-agents/foundry/actors/organization"
	"github.com/foundry-agents/foundry/actors/overlap"
	"github.com/foundry-agents/foundry/actors/presence"
	"github.com/foundry-agents/foundry/actors/pullrequest"
	"github.com/foundry-agents/foundry/actors/repository"
	sandboxactor "github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/actors/scheduler"
	"github.com/foundry-agents/foundry/actors/session"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/actors/timetable"
	"github.com/foundry-agents/foundry/actors/usage"
	"github.com/foundry-agents/foundry/actors/user"
	"github.com/foundry-agents/foundry/actors/voice"
	"github.com/foundry-agents/foundry/actors/workflow"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/inspect"
	"github.com/foundry-agents/foundry/internal/workflow/catalog"
)

// newActors gives each kind of actor what it works with.
func (n *node) newActors(sessions session.Deps) []kernel.Actor {
	given, db, log := n.Config, n.db, n.Log
	often, seldom := given.GitHub.Poll, given.GitHub.SeldomPoll()
	inspector := inspect.Inspector{GitHub: n.github.Leaving(github.ReserveForPeople), Locate: n.locator.Locate}
	return []kernel.Actor{
		app.New(),
		announcer.New(n.announcer),
		user.New(user.Deps{Kernel: n.kernel, GitHub: n.github, Key: n.key}),
		organization.New(),
		history.New(),
		githubdata.New(githubdata.Deps{GitHub: n.github, Often: often, Seldom: seldom}),
		mirror.New(mirror.Deps{GitHub: n.github, Often: often, Seldom: seldom}),
		usage.New(),
		repository.New(),
		overlap.New(),
		timetable.New(timetable.Deps{Clear: n.clear}),
		presence.New(),
		scheduler.New(scheduler.Config{MaxRunning: given.Tasks.MaxRunning, Warms: n.warms, SnapshotLifetime: given.Retention.Snapshots}),
		listener.New(listener.Deps{DB: db, GitHub: n.github, Locate: n.locator.Locate, Place: n.place, Handle: given.GitHub.Handle, Every: often}),
		voice.New(voice.Deps{DB: db, GitHub: n.github, Locate: n.locator.Locate, Handle: given.GitHub.Handle, PublicURL: given.PublicURL, Log: log}),
		task.New(task.Deps{IdleLimit: given.Tasks.SandboxIdle, Inspect: inspector.Inspect}),
		workflow.New(workflow.Deps{DB: db, Find: catalog.Repositories{GitHub: n.github, Locate: n.locator.Locate}.Find, Suits: n.suits}),
		session.New(sessions),
		sandboxactor.New(n.machines),
		checkout.New(n.checkouts),
		pullrequest.New(pullrequest.Deps{
			DB: db, Key: n.key, GitHub: n.github, Models: n.models, Sandboxes: n.sandboxes, Locate: n.locator.Locate,
			Admit: sessions.Admit, PublicURL: given.PublicURL, Log: log,
		}),
	}
}

func (n *node) suits(agent contracts.AgentName, text string) error {
	routes, err := model.ParseRoutes(text)
	if err == nil {
		_, err = n.Config.Agents.Models(n.models, agent, routes)
	}
	return err
}
