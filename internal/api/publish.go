package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

type publishInput struct {
	TaskPath
	Body *contracts.PublishRequest
}

type pushInput struct {
	TaskPath
	Body *contracts.PushRequest
}

func (a *api) publishRoutes() {
	route(a, contracts.RoleMember, answering(http.StatusAccepted,
		operation(http.MethodPost, "/v1/tasks/{task}/publish", "publishTask", "Commit, verify, push, and open or update the pull request"),
		"It is over when the task's `publication` is no longer `running`. Asked for during one, it follows that one directly."),
		func(ctx context.Context, c call, in *publishInput) (*taskBody, error) {
			return respond(ask(ctx, a, c.origin(), message.PublishTask{TaskID: in.Task, Draft: in.Body != nil && in.Body.Draft}))
		})

	taskCommandRoute(a, operation(http.MethodPost, "/v1/tasks/{task}/publish/cancel", "cancelPublication", "End a publication that is running"),
		"A push that has landed is not undone.",
		func(id contracts.TaskID) message.CancelPublication { return message.CancelPublication{TaskID: id} })

	route(a, contracts.RoleMember, answering(http.StatusAccepted,
		operation(http.MethodPost, "/v1/tasks/{task}/push", "pushTask", "Commit and push, without opening or editing a pull request"),
		"It counts as a publication: it is over when the task's `publication` is no longer `running`, and is cancelled like one."),
		func(ctx context.Context, c call, in *pushInput) (*taskBody, error) {
			push := message.PublishTask{TaskID: in.Task, PushOnly: true}
			if in.Body != nil {
				push.CommitMessage = strings.TrimSpace(in.Body.Message)
			}
			switch {
			case len(push.CommitMessage) > contracts.MaxCommitMessageBytes:
				return nil, contracts.Problemf(contracts.CodeTooLarge, "a commit's message is limited to %d KiB", contracts.MaxCommitMessageBytes>>10)
			case strings.ContainsRune(push.CommitMessage, 0):
				return nil, invalid("a commit's message cannot hold a NUL byte")
			}
			return respond(ask(ctx, a, c.origin(), push))
		})
}
