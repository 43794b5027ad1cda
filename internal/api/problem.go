package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/observe"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

const problemType = "application/problem+json"

// Huma takes its error type, and whether arrays may be null, from package variables only.
func init() {
	huma.NewError = requestProblem
	huma.DefaultArrayNullable = false
}

// problem is a [contracts.Problem] as huma wants an error.
type problem contracts.Problem

func (p *problem) Error() string           { return p.Detail }
func (p *problem) GetStatus() int          { return p.Status }
func (*problem) ContentType(string) string { return problemType }

// requestProblem renders what huma finds wrong with a request. It never repeats a value, which may be huge.
func requestProblem(status int, message string, causes ...error) huma.StatusError {
	var details []string
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			details = append(details, fmt.Sprintf("%s: %s", strings.TrimPrefix(detail.Location, "body."), detail.Message))
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ")
	}
	code := contracts.CodeInvalid
	switch {
	case status == http.StatusRequestEntityTooLarge:
		code, message = contracts.CodeTooLarge, bodyTooLarge(message)
	case status >= http.StatusInternalServerError:
		code = contracts.CodeInternal
	}
	return &problem{Title: http.StatusText(status), Status: status, Code: code, Detail: message}
}

// problem says what the caller is told of an error. Internal text goes only to the log.
func (a *api) problem(ctx context.Context, err error) *problem {
	if meant, ok := errors.AsType[*contracts.Problem](err); ok {
		return (*problem)(meant)
	}
	// What was there when the request was let in has been deleted since.
	if errors.Is(err, pgx.ErrNoRows) {
		return (*problem)(contracts.Problemf(contracts.CodeNotFound, "it has just been deleted"))
	}
	if postgres.IsOutage(err) || errors.Is(err, kernel.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		var trouble postgres.Trouble
		if ctx.Err() == nil {
			a.Log.WarnContext(ctx, "a request could not be served", "error", err)
			trouble = a.Health.Explain(ctx, err)
		}
		return (*problem)(contracts.Problemf(contracts.CodeUnavailable, "%s", cmp.Or(trouble, "the server or its database is busy, or the server is stopping; try again")))
	}
	a.Log.ErrorContext(ctx, "a request failed", "error", err)
	return (*problem)(contracts.Problemf(contracts.CodeInternal, "a fault in Foundry; the server's log has the cause, under the request %s", observe.RequestID(ctx)))
}

func (a *api) writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	p := a.problem(r.Context(), err)
	w.Header().Set("Content-Type", problemType)
	if p.Code == contracts.CodeUnauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if p.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(p.RetryAfter))
	}
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p)
}

func invalid(format string, args ...any) error {
	return contracts.Problemf(contracts.CodeInvalid, format, args...)
}

func conflict(format string, args ...any) error {
	return contracts.Problemf(contracts.CodeConflict, format, args...)
}

// sandboxProblem words for the user what has gone wrong on the way to a sandbox or in it.
func sandboxProblem(err error) error {
	switch {
	case err == nil, errors.Is(err, errLeft), contracts.CodeOf(err) != "":
		return err
	case errors.Is(err, sandbox.ErrGone):
		return contracts.Problemf(contracts.CodeConflict, "%v", sandbox.ErrGone)
	case errors.Is(err, sandbox.ErrLinkBroken):
		return contracts.Problemf(contracts.CodeUnavailable, "%v; try again", err)
	}
	return contracts.Problemf(contracts.CodeUpstream, "the task's sandbox cannot be reached: %v", err)
}
