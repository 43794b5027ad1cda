package session

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/gateway/inference"
)

var errNoTurn = contracts.Problemf(contracts.CodeConflict, "Foundry lets a sandbox reach a model only for a session of its task whose agent is at work in it.")

// ModelGate is the gateway's [inference.Policy]. It lets a sandbox reach a session's models while that session's agent works in it.
type ModelGate struct{ Deps Deps }

// Admit implements [inference.Policy]. A request that a budget or a limit refuses also fails the turn, with that cause.
func (g ModelGate) Admit(ctx context.Context, task contracts.TaskID, id contracts.SessionID, api model.API, name string) (inference.Pass, error) {
	d := g.Deps
	s, err := sessions.One(ctx, d.Kernel.DB, "WHERE id = $1 AND task_id = $2", id, task)
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && !s.isAtWorkInSandbox():
		return inference.Pass{}, errNoTurn
	case err != nil:
		return inference.Pass{}, err
	}
	_, specs, err := d.equip(s)
	if err != nil {
		return inference.Pass{}, err
	}
	var endpoint model.Endpoint
	i := slices.IndexFunc(specs, func(spec model.Spec) bool {
		endpoint, _ = d.Models.Endpoint(spec.Provider)
		return spec.Model == name && endpoint.API == api
	})
	if i < 0 {
		return inference.Pass{}, contracts.Problemf(contracts.CodeConflict, "Foundry gives this session the model %s, and not %.100q by the %s API.", specs[0].Route, name, api)
	}

	turn := s.Turns + 1
	account, err := d.Admit(ctx, task, s.Spender)
	if over := d.Limits.Check(s.TurnRequests, s.TurnSpent); err == nil && over != nil {
		err = contracts.Problemf(contracts.CodeOverBudget, "%v", over)
	}
	if contracts.CodeOf(err) == contracts.CodeOverBudget {
		err = errors.Join(err, d.Kernel.Tell(ctx, kernel.Origin{}, message.FailTurn{SessionID: id, Turn: turn, Cause: err.Error()}))
	}
	observe := func(ctx context.Context) (context.Context, func(model.Usage, error)) {
		return d.Models.Meter.Begin(ctx, specs[i])
	}
	return inference.Pass{Endpoint: endpoint, Observe: observe, Charge: func(ctx context.Context, usage model.Usage) error {
		charge := message.ChargeTurn{SessionID: id, Turn: turn, Account: account, Bill: agent.BillOf(specs[i], usage)}
		return d.Kernel.Tell(ctx, kernel.Origin{}, charge)
	}}, err
}

// isAtWorkInSandbox counts an agent that waits for an approval, since its subagents may go on.
func (s *row) isAtWorkInSandbox() bool {
	return s.inSandbox() && s.Running && !s.Halting && !s.isHeldForPairing()
}

func (s *state) chargeTurn(step *kernel.Step, c message.ChargeTurn) {
	s.Spent = s.Spent.Plus(c.Bill.Spend)
	if s.Running && c.Turn == s.run().Turn {
		s.TurnSpent, s.TurnRequests = s.TurnSpent.Plus(c.Bill.Spend), s.TurnRequests+1
	}
	step.Send(message.Charge{Account: c.Account, Time: step.Now, Bill: c.Bill})
}

func (s *state) failTurn(step *kernel.Step, c message.FailTurn) {
	if s.Running && c.Turn == s.run().Turn && s.Ending == "" {
		s.fail(step, c.Cause)
	}
}
