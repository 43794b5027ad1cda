package voice

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/markdown"
)

// Deps is what the actor's job works with.
type Deps struct {
	DB     postgres.Querier
	GitHub *github.Client
	// Locate finds a repository as it is on GitHub now.
	Locate func(context.Context, contracts.RepositoryID) (github.Repository, error)
	// Handle is what follows the @ of a mention.
	Handle string
	// PublicURL is where a comment's link to its task leads. If it is nil, there is no link.
	PublicURL *url.URL
	Log       *slog.Logger
}

// speech is one run of the job.
type speech struct {
	Deps
	state
	repository github.Repository
	report     message.Spoken
}

func (d Deps) owed(s state) []kernel.Job {
	if s.Pausing || !s.hasSomethingToSay() {
		return nil
	}
	return []kernel.Job{{
		Name: fmt.Sprint("speak-", s.Round), Doing: "commenting on GitHub",
		Run: func(ctx context.Context) (_ kernel.Command, err error) {
			j := speech{Deps: d, state: s, report: message.Spoken{Conversation: s.Conversation, Round: s.Round}}
			setback, err := message.SetbackOf(ctx, j.run(ctx))
			if j.report.Setback = setback; setback.Error != "" {
				d.Log.WarnContext(ctx, "a comment on GitHub is not up to date", "repository", s.RepositoryID, "number", s.Number, "error", setback.Error)
			}
			return j.report, err
		},
		Failed: func(cause string) kernel.Command {
			return message.Spoken{Conversation: s.Conversation, Round: s.Round, Setback: message.Setback{Error: cause}}
		},
	}}
}

func (j *speech) run(ctx context.Context) (err error) {
	if j.repository, err = j.Locate(ctx, j.RepositoryID); err != nil {
		return err
	}
	for _, place := range j.Reactions {
		if err := j.unlessRefused(j.GitHub.Acknowledge(ctx, j.repository.Name, place)); err != nil {
			return err
		}
		j.report.Reactions++
	}
	if err := j.answerThreads(ctx); err != nil || j.Written == j.Version {
		return err
	}
	return j.writeStatus(ctx)
}

// unlessRefused lets the rest go on without a reaction or an answer that GitHub will not take.
func (j *speech) unlessRefused(err error) error {
	if github.IsRefused(err) {
		j.Log.Warn("GitHub has refused a reaction or an answer", "repository", j.RepositoryID, "number", j.Number, "error", err)
		return nil
	}
	return err
}

func (j *speech) answerThreads(ctx context.Context) error {
	if len(j.Answers) == 0 {
		return nil
	}
	comments, err := j.GitHub.LineComments(ctx, j.repository.Name, j.Number)
	if err != nil {
		return err
	}
	said := map[message.Turns]words{}
	for _, due := range j.Answers {
		if _, read := said[due.Turns]; !read {
			if said[due.Turns], err = wordsOf(ctx, j.DB, due.Turns); err != nil {
				return err
			}
		}
		mark := markdown.Mark(due.Mark)
		exists := slices.ContainsFunc(comments, func(c github.LineComment) bool { return c.ID == due.Thread })
		answered := slices.ContainsFunc(comments, func(c github.LineComment) bool { return strings.HasPrefix(c.Body, mark) })
		if exists && !answered {
			body := mark + "\n" + said[due.Turns].forThread(due.ThreadAnswer)
			if err := j.unlessRefused(j.GitHub.Reply(ctx, j.repository.Name, j.Number, due.Thread, body)); err != nil {
				return err
			}
		}
		j.report.Answers++
	}
	return nil
}

// writeStatus writes the comment anew if somebody has deleted it, unless all that is left to say is that the task is over.
func (j *speech) writeStatus(ctx context.Context) (err error) {
	status, err := j.status(ctx)
	if err != nil {
		return err
	}
	name, mark := j.repository.Name, markdown.Mark(j.Mark)
	body, id, found := mark+"\n"+status, j.CommentID, false
	if id != 0 {
		if found, err = j.GitHub.UpdateComment(ctx, name, id, body); err != nil {
			return err
		}
	}
	if !found {
		comments, err := j.GitHub.Comments(ctx, name, j.Number)
		if err != nil {
			return err
		}
		over := j.Standing.Progress == message.Archived || j.Standing.Progress == message.Deleted
		if at := slices.IndexFunc(comments, func(c github.Writing) bool { return strings.HasPrefix(c.Body, mark) }); at >= 0 {
			id = comments[at].ID
			_, err = j.GitHub.UpdateComment(ctx, name, id, body)
		} else if id == 0 || !over {
			id, err = j.GitHub.CreateComment(ctx, name, j.Number, body)
		}
		if err != nil {
			return err
		}
	}
	j.report.CommentID, j.report.Version, j.report.Said = id, j.Version, j.Said
	return nil
}
