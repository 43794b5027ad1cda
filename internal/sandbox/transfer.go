package sandbox

import (
	"context"
	"regexp"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A transfer is tried three times, three and then nine seconds apart.
const (
	transferAttempts = 3
	transferPause    = 3 * time.Second
)

// brokenTransfer matches git's words for a failure of the way rather than a refusal, and the gateway's for a push that it cannot judge just now.
var brokenTransfer = regexp.MustCompile(
	`returned error: (5\d\d|429)|RPC failed|early EOF|unexpected disconnect|hung up unexpectedly|Empty reply|Connection reset|transfer closed|Foundry could not check`)

// silentRemote matches the gateway's words for a remote that it has waited minutes for. That is not tried again.
var silentRemote = regexp.MustCompile(`timeout awaiting response headers`)

// BrokenTransfer is a fetch or a push that has failed on the way. Resuming its operation would only repeat that answer.
type BrokenTransfer struct{ error }

// Outage implements the interface of package outage.
func (BrokenTransfer) Outage() (time.Duration, bool) { return 0, true }

// transfer runs a fetch or a push, and repeats it if it broke off.
func (g *git) transfer(ctx context.Context, args ...string) error {
	_, err := retryTransfer(ctx, func() (string, error) { return g.run(ctx, args...) })
	return err
}

func retryTransfer(ctx context.Context, attempt func() (string, error)) (string, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: transferPause, Multiplier: 3, MaxInterval: time.Minute}
	return backoff.Retry(ctx, func() (string, error) {
		output, err := attempt()
		switch {
		case err == nil:
		case brokenTransfer.MatchString(err.Error()) && !silentRemote.MatchString(err.Error()):
			err = BrokenTransfer{err}
		default:
			err = backoff.Permanent(err)
		}
		return output, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(transferAttempts), backoff.WithMaxElapsedTime(0))
}

// fetch brings one ref of the remote, and returns its commit.
func (g *git) fetch(ctx context.Context, url string, head Head) (string, error) {
	if err := g.transfer(ctx, "fetch", "--quiet", url, "+"+head.remote+":"+head.tracking); err != nil {
		return "", err
	}
	return g.commitOf(ctx, head.tracking)
}
