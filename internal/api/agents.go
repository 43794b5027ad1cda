package api

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/npm"
	"github.com/foundry-agents/foundry/internal/depot"
	"github.com/foundry-agents/foundry/internal/roster"
)

// ownAgent describes the built-in agent as the others are, for listing.
var ownAgent = roster.Definition{Name: contracts.AgentFoundry, Title: "Foundry", APIs: []model.API{model.APIMessages, model.APIResponses, model.APIChat}}

// builtInAgents spares each listed agent the parsing of their definitions.
var builtInAgents = sync.OnceValue(roster.BuiltIn)

type agentInput struct {
	serverInput
	Agent contracts.AgentName `path:"agent"`
}

func (a *api) agentRoutes() {
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/agents", "listAgents", "List the agents that a session can have"),
		func(context.Context, call, *serverInput) (*body[contracts.AgentList], error) {
			agents := []contracts.Agent{a.describeAgent(ownAgent)}
			for _, definition := range a.Agents {
				agents = append(agents, a.describeAgent(definition))
			}
			return respond(contracts.AgentList{Agents: agents}, nil)
		})
	op := answering(http.StatusOK, operation(http.MethodPost, "/v1/agents/{agent}/install", "installAgent", "Install an agent ahead of its first use"),
		"For whoever may create a task. Streams one JSON object a line. It joins an installation that is under way, and hanging up does not end one.")
	op.Responses = streamedLines[contracts.InstallOutput](a)
	route(a, contracts.RoleMember, op, a.installAgent)
}

func (a *api) describeAgent(d roster.Definition) contracts.Agent {
	agent := contracts.Agent{Name: d.Name, Title: d.Title, Status: contracts.AgentNothingToInstall, Models: []string{}}
	_, err := builtInAgents().Find(d.Name)
	agent.BuiltIn = err == nil || d.Name == contracts.AgentFoundry
	for _, api := range d.APIs {
		agent.APIs = append(agent.APIs, string(api))
	}
	if specs, err := a.Agents.Models(a.Models, d.Name, nil); err != nil {
		agent.NoRoute = err.Error()
	} else {
		agent.Route = specs[0].String()
	}
	for _, m := range a.Models.List() {
		if m.Configured && a.checkModel(d.Name, &m.Route) == nil {
			agent.Models = append(agent.Models, m.Route)
		}
	}
	if d.Package == "" {
		return agent
	}
	// The status has the error of a package that does not parse.
	spec, _ := npm.ParseSpec(d.Package)
	agent.Package, agent.Version = spec.Name, spec.Version
	switch status := a.Depot.Status(d.Package); {
	case status.Installed:
		agent.Status, agent.Bytes = contracts.AgentInstalled, status.Bytes
	case status.Installing:
		agent.Status, agent.Progress = contracts.AgentInstalling, (*contracts.AgentProgress)(&status.Progress)
	default:
		agent.Status, agent.Error = contracts.AgentNotInstalled, status.Error
	}
	return agent
}

func (a *api) installAgent(ctx context.Context, c call, in *agentInput) (*huma.StreamResponse, error) {
	rights, err := a.guard.Rights(ctx, c.Principal)
	if err != nil {
		return nil, err
	}
	if !c.IsOwner() && !slices.ContainsFunc(rights, mayCreateTasks) {
		return nil, contracts.Problemf(contracts.CodeNotFound, "this is for those who may create a task, which needs write access to a repository on GitHub")
	}
	definition := ownAgent
	if in.Agent != ownAgent.Name {
		if definition, err = a.Agents.Find(in.Agent); err != nil {
			return nil, contracts.Problemf(contracts.CodeNotFound, "%v", err)
		}
	}
	return &huma.StreamResponse{Body: func(response huma.Context) {
		try := beginLines[contracts.InstallOutput](response)
		// A line that cannot be sent has nobody to read it, and ctx then ends.
		send := func(line contracts.InstallOutput) { _ = try(line) }
		if err := a.install(ctx, definition.Package, func(p depot.Progress) {
			send(contracts.InstallOutput{Progress: (*contracts.AgentProgress)(&p)})
		}); err != nil {
			send(contracts.InstallOutput{Problem: contracts.Problemf(contracts.CodeUpstream, "%v", err)})
			return
		}
		send(contracts.InstallOutput{Agent: new(a.describeAgent(definition))})
	}}, nil
}

// install reports progress at once if there is anything to do, and never otherwise.
func (a *api) install(ctx context.Context, pkg string, progress func(depot.Progress)) error {
	if pkg == "" {
		return nil
	}
	if status := a.Depot.Status(pkg); !status.Installed {
		progress(status.Progress)
	}
	_, err := a.Depot.Install(ctx, pkg, progress)
	return err
}

func mayCreateTasks(r contracts.Rights) bool {
	return r.Role != contracts.RoleViewer && (r.EveryRepository || len(r.Writable) > 0)
}
