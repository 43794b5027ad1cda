package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// listedSession is a row of `session list`.
type listedSession struct {
	contracts.Session
	Unread   bool `json:"unread"`
	HasDraft bool `json:"hasDraft"`
}

// viewedSession is what `session view` prints: a snapshot without the transcript.
type viewedSession struct {
	contracts.Session
	Queue []contracts.QueuedMessage `json:"queue"`
	Plan  *contracts.Plan           `json:"plan,omitempty"`
}

func (c *cli) listSessions(ctx context.Context, api *client.Client, args []string) error {
	sessions, err := api.Sessions(ctx, contracts.TaskID(args[0]))
	if err != nil {
		return err
	}
	marks, err := api.Marks(ctx, contracts.TaskID(args[0]))
	if err != nil {
		return err
	}
	markOf := make(map[contracts.SessionID]contracts.SessionMark, len(marks))
	for _, mark := range marks {
		markOf[mark.SessionID] = mark
	}
	listed := make([]listedSession, len(sessions))
	for i, session := range sessions {
		listed[i] = listedSession{Session: session, Unread: markOf[session.ID].Unread, HasDraft: markOf[session.ID].HasDraft}
	}
	return showList(c, listed, "The task has no session.", []string{"SESSION", "STATUS", "AGENT", "MODEL", "PERMISSIONS", "COST", "MARKS", "TITLE"},
		func(s listedSession) []string {
			return []string{string(s.ID), string(s.Status), string(s.Agent), cmp.Or(s.Model, "default"), string(s.Permissions), transcript.CostText(s.Usage), markWords(markOf[s.ID]), s.Title}
		})
}

func (c *cli) viewSession(ctx context.Context, api *client.Client, session contracts.Session, _ []string) error {
	snapshot, err := api.SessionSnapshot(ctx, session.ID)
	if err != nil {
		return err
	}
	return show(c, viewedSession{Session: snapshot.Session, Queue: snapshot.Queue, Plan: snapshot.Plan}, func(view viewedSession) [][]string {
		rows := sessionRows(view.Session)
		if view.Plan != nil {
			rows = append(rows, []string{"Plan", transcript.PlanText(*view.Plan)})
		}
		for _, m := range view.Queue {
			rows = append(rows, []string{"Queued", fmt.Sprintf("%s (%s, from %s): %s", m.ID, m.Mode, cmp.Or(string(m.By.TokenID), "GitHub"), plain.FirstWords(m.Text))})
		}
		return present(rows)
	})
}

func (c *cli) showSession(session contracts.Session, err error) error {
	if err != nil {
		return err
	}
	return show(c, session, sessionRows)
}

func sessionRows(session contracts.Session) [][]string {
	return present([][]string{
		{"Session", string(session.ID)},
		{"Task", string(session.TaskID)},
		{"Title", session.Title},
		{"Status", string(session.Status)},
		{"Error", session.Error},
		{"Agent", string(session.Agent)},
		{"Model", cmp.Or(session.Model, "the server's")},
		{"Permissions", string(session.Permissions)},
		{"Usage", transcript.UsageText(session.Usage)},
		{"Pairing", pairingText(session.Pairing)},
		{"Question", openQuestion(session)},
	})
}

func pairingText(pairing *contracts.Pairing) string {
	if pairing == nil {
		return ""
	}
	return fmt.Sprintf("with %s until %s", pairing.By.TokenID, clock(pairing.Until))
}

func openQuestion(session contracts.Session) string {
	if session.Question == nil {
		return ""
	}
	return transcript.QuestionText(*session.Question) + "\n" + wayOn(session)
}

// wayOn says what a waiting session needs from a person. It is empty if the session does not wait.
func wayOn(session contracts.Session) string {
	switch q := session.Question; {
	case q != nil && q.Kind == contracts.QuestionApproval:
		return fmt.Sprintf("Answer with `foundry session answer %s yes`, or with always or no.", session.ID)
	case q != nil && q.Kind == contracts.QuestionGate:
		return fmt.Sprintf("Answer with `foundry session answer %s yes`, with what to change, or with no, which stops the workflow.", session.ID)
	case q != nil && len(q.Choices) > 0:
		return fmt.Sprintf("Answer with `foundry session answer %s TEXT`, where TEXT may be a choice's number.", session.ID)
	case q != nil:
		return fmt.Sprintf("Answer with `foundry session answer %s TEXT`.", session.ID)
	case session.Status == contracts.SessionWaiting && session.Pairing != nil:
		return fmt.Sprintf("The turn is paired %s. Go on with `foundry session send %s TEXT`, or let it complete with `foundry session pair %[2]s --end`.",
			pairingText(session.Pairing), session.ID)
	}
	return ""
}
