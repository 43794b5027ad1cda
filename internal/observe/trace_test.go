package observe

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestWhatCountsAsAFailedSpan(t *testing.T) {
	t.Parallel()
	ended := func(cause error) context.Context {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		return ctx
	}
	fault, overdue := errors.New("a fault"), fmt.Errorf("overdue: %w", context.DeadlineExceeded)
	check.Equal(t, "a fault", hasFailed(t.Context(), fault), true)
	check.Equal(t, "work that a deadline has ended", hasFailed(ended(overdue), context.Canceled), true)
	check.Equal(t, "work that was done just in time", hasFailed(ended(overdue), nil), false)
	check.Equal(t, "work that was called off", hasFailed(ended(nil), fault), false)
	check.Equal(t, "work that another's fault has ended", hasFailed(ended(fault), context.Canceled), false)
}
