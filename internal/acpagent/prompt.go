package acpagent

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/gateway/inference"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/roster"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

//go:embed instructions.md
var instructions string

const readOnlyInstructions = "Your permissions are read-only: whatever would change a file will be denied. If the task needs changes, describe them exactly."

// prompt gives the errand's prompt, unless it has been given, and follows it.
func (a *Agent) prompt(ctx context.Context, s standing, listener sandbox.Listener) error {
	places, err := a.Sandbox.Places(ctx)
	if err != nil {
		return err
	}
	if s.memory, err = a.kept(ctx, s.memory); err != nil {
		return err
	}
	folder := folderPath(places.RuntimeDir, s.errand.Folder)
	launch := a.Definition.Expand(roster.Launch{Model: a.Model, API: a.API, BaseURL: places.Gateway + inference.BasePath(a.Session), Dir: folder})
	request := guestapi.AgentRequest{
		Folder: folder, Files: launch.Files, Env: launch.Variables(), Mode: launch.Modes[a.Permissions], Meta: []byte(launch.Meta),
		Conversation: s.memory.conversation, Instructions: instructions + "\n" + a.Situation,
	}
	if a.Permissions == contracts.ReadOnly {
		request.Instructions += "\n" + readOnlyInstructions
	} else {
		for _, server := range a.Repository.MCP {
			request.Servers = append(request.Servers, guestapi.AgentServer{Name: server.Name, Command: server.Command, Env: server.Env})
		}
	}
	command, err := a.locate(ctx, launch.Command, &request)
	if err != nil {
		return err
	}
	if err := a.compose(ctx, s, &request); err != nil {
		return err
	}
	if s.memory.files != "" {
		if request.Restore, err = a.upload(ctx, s.errand.Folder, s.memory.files); err != nil {
			return err
		}
	}
	return a.Sandbox.Prompt(ctx, s.errand.Ticket, command, request, listener)
}

// locate returns the command line as the sandbox is to run it, and puts the package's tools on the request's path.
func (a *Agent) locate(ctx context.Context, command []string, request *guestapi.AgentRequest) ([]string, error) {
	if a.Definition.Package == "" {
		return command, nil
	}
	installed, err := a.Depot.Install(ctx, a.Definition.Package, nil)
	if err != nil {
		return nil, err
	}
	shared, err := a.Sandbox.Share(ctx, sandbox.Programs{Package: a.Definition.Package, Dir: installed.Dir, Folders: installed.Folders}, func() error {
		return a.commit(ctx, agent.Step{Events: []agent.Event{a.notice("%s is being copied into the sandbox, which happens once for each.")}})
	})
	if err != nil {
		return nil, fmt.Errorf("%s could not be brought into the sandbox: %w", a.Definition.Title, err)
	}
	within := func(paths []string) (whole []string) {
		for _, relative := range paths {
			whole = append(whole, path.Join(shared, relative))
		}
		return whole
	}
	request.Path = within(installed.Path)
	if program, ok := installed.Programs[command[0]]; ok {
		command = slices.Concat(within(program), command[1:])
	}
	return command, nil
}

// compose words what the agent has yet to read.
func (a *Agent) compose(ctx context.Context, s standing, request *guestapi.AgentRequest) (err error) {
	var unread agent.Record
	if missed := s.missed(a.Record[:s.errand.at]); len(missed) > 0 {
		unread = append(unread, agent.UserEntry(recap(missed)))
	}
	for _, at := range s.unread {
		unread = append(unread, a.Record[at])
	}
	if s.untold != nil {
		unread = append(unread, agent.NoteEntry(agent.NoteNotice, s.untold.String()))
	}
	request.Recap = recap(messagesAt(a.Record, s.memory.has))
	request.Prompt, err = a.word(ctx, unread)
	return err
}

// word joins messages into one, and puts the files that they name in the sandbox.
func (a *Agent) word(ctx context.Context, entries agent.Record) (joined guestapi.AgentMessage, _ error) {
	messages, err := entries.Messages(ctx, a.Store, a.Sandbox)
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = message.Text
		for _, image := range message.Images {
			joined.Images = append(joined.Images, guestapi.AgentImage(image))
		}
	}
	joined.Text = strings.Join(texts, "\n\n")
	return joined, err
}
