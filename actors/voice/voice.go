// Package voice is the actor that speaks for Foundry in one issue or pull request:
// it acknowledges, answers the threads of reviews, and keeps one status comment up to date.
//
// What is due is part of its state, and a newer status replaces one that has not
// been written yet. Every comment has a mark that is settled before it is written, and
// is looked for first. So neither a crash nor a lost answer leads to a second comment.
package voice

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/table"
)

const (
	longestPause = 15 * time.Minute
	// maxRefusals is how often GitHub may refuse before what is due is given up. A refusal can be passing.
	maxRefusals = 8
)

// answer is due in a thread, and Mark names it there.
type answer struct {
	message.ThreadAnswer
	Mark string
}

type state struct {
	ID string
	message.Conversation

	// Version counts the standings, and Written is the last that GitHub has.
	Standing         message.Standing
	Version, Written int
	// Mark names the status comment, whose CommentID is zero until it is known.
	Mark      string
	CommentID int64
	// Said is the text of the standing's answer, once that has been read.
	Said string

	Reactions []github.Reactable
	Answers   []answer

	// Round counts the jobs that have reported.
	Round int
	// Failures counts those since the last success, and Refusals those of them in which GitHub has said no.
	Failures, Refusals int
	Pausing            bool
}

var voices = table.New[state]("github_voices", "id")

// New returns the actor.
func New(deps Deps) kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.Voice,
		Load: voices.Get,
		Handlers: []kernel.Handler[state]{
			kernel.On((*state).speak).Creating(),
			kernel.On((*state).spoken),
			kernel.On(func(s *state, _ *kernel.Step, _ message.SpeakAgain) { s.Pausing = false }),
		},
		Finish: func(s *state, step *kernel.Step, before state) {
			if !reflect.DeepEqual(*s, before) {
				step.Save(voices.Put(*s))
			}
		},
		Owed: deps.owed,
	}
}

func (s *state) speak(step *kernel.Step, c message.Speak) {
	if s.ID == "" {
		s.ID, s.Conversation, s.Mark = c.Key(), c.Conversation, step.NewID("status")
	}
	if c.Acknowledge != "" {
		s.Reactions = append(slices.Clip(s.Reactions), c.Acknowledge)
	}
	for _, due := range c.Answers {
		s.Answers = append(slices.Clip(s.Answers), answer{ThreadAnswer: due, Mark: step.NewID("answer")})
	}
	if c.Standing == nil {
		return
	}
	standing := *c.Standing
	if standing.Progress == message.Deleted || standing.TaskID != s.Standing.TaskID || standing.Answer != s.Standing.Answer {
		s.Said = ""
	}
	if standing != s.Standing {
		s.Standing = standing
		s.Version++
	}
}

func (s *state) hasSomethingToSay() bool {
	return len(s.Reactions) > 0 || len(s.Answers) > 0 || s.Written < s.Version
}

func (s *state) spoken(step *kernel.Step, c message.Spoken) {
	if c.Round != s.Round {
		return
	}
	s.Round++
	s.Reactions, s.Answers = s.Reactions[c.Reactions:], s.Answers[c.Answers:]
	if s.Written, s.CommentID = max(s.Written, c.Version), cmp.Or(c.CommentID, s.CommentID); c.Version == s.Version {
		s.Said = c.Said
	}
	if c.Refused {
		s.Refusals++
	}
	switch {
	case c.Error == "":
		s.Failures, s.Refusals = 0, 0
	case s.Refusals > maxRefusals:
		s.Reactions, s.Answers, s.Written, s.Failures, s.Refusals = nil, nil, s.Version, 0, 0
	default:
		s.Failures, s.Pausing = s.Failures+1, true
		step.SetTimer("again", c.Wait(step.Now, s.Failures, longestPause), message.SpeakAgain{Conversation: s.Conversation})
	}
}
