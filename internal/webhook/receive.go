package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/wake"
)

// Path is where the server takes deliveries.
const Path = "/v1/webhooks/github"

const (
	// A body is large from this size on, or if it does not give one. Nearly all are a hundredth of it.
	largeBodyBytes = 1 << 20
	maxLargeBodies = 4
	// receiveTimeout is well beyond the ten seconds that GitHub waits for an answer.
	receiveTimeout = 30 * time.Second
	// refusalsShownFor is how long a refusal is a problem, unless its hook gets a delivery through.
	refusalsShownFor = 24 * time.Hour
)

// headerPattern is generous: an id is a GUID, and an event a few words.
var headerPattern = regexp.MustCompile(`^[\w.:-]{1,128}$`)

// Receive stores a delivery, unless it has it already. Having a failed one
// redelivered replays it. It writes nothing to w, which is only for its limits.
func (i *Inbox) Receive(w http.ResponseWriter, r *http.Request) error {
	signature, hook := r.Header.Get(github.HeaderSignature), r.Header.Get(github.HeaderHook)
	secret := *i.secret.Load()
	if signature == "" || secret == "" {
		return i.refuse(r)
	}
	// What has been read is stored even if GitHub has stopped waiting, since it will not try again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), receiveTimeout)
	defer cancel()
	if r.ContentLength > contracts.MaxDeliveryBytes {
		return errTooLarge
	}
	if r.ContentLength < 0 || r.ContentLength > largeBodyBytes {
		select {
		case i.large <- struct{}{}:
			defer func() { <-i.large }()
		case <-ctx.Done():
			return contracts.Problemf(contracts.CodeUnavailable, "too many large deliveries are arriving at once; redeliver this one")
		}
	}
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	if !github.IsSigned(body, signature, secret) {
		return i.refuse(r)
	}
	i.refusals.clear(hook)

	id, event := r.Header.Get(github.HeaderDelivery), r.Header.Get(github.HeaderEvent)
	if !headerPattern.MatchString(id) || !headerPattern.MatchString(event) {
		return contracts.Problemf(contracts.CodeInvalid,
			"a delivery needs the headers %s and %s, each of at most 128 letters, digits and marks such as - and _", github.HeaderDelivery, github.HeaderEvent)
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	_, err = i.DB.Exec(ctx, `
		INSERT INTO webhook_deliveries (id, event, form, body) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET event = $2, form = $3, body = $4, status = 'pending', error = ''
		WHERE webhook_deliveries.status = 'failed'`, id, event, mediaType == "application/x-www-form-urlencoded", body)
	if err != nil {
		return fmt.Errorf("store a webhook delivery: %w", err)
	}
	wake.Up(i.arrived)
	wake.Up(i.changed)
	return nil
}

var errTooLarge = contracts.Problemf(contracts.CodeTooLarge, "a delivery may have %d MiB at most", contracts.MaxDeliveryBytes>>20)

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	// A writer that takes no deadline has no socket that could stall.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(receiveTimeout))
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, contracts.MaxDeliveryBytes))
	if _, overlong := errors.AsType[*http.MaxBytesError](err); overlong {
		return nil, errTooLarge
	} else if err != nil {
		return nil, contracts.Problemf(contracts.CodeInvalid, "the body of the delivery broke off, or came too slowly")
	}
	return body.Bytes(), nil
}

// refuse counts only what claims to be a delivery, so that a stray request raises no alarm.
func (i *Inbox) refuse(r *http.Request) error {
	if r.Header.Get(github.HeaderDelivery) != "" {
		if i.refusals.add(r.Header.Get(github.HeaderHook)) {
			i.Log.WarnContext(r.Context(), "a webhook delivery was refused; check the secret in the web app's settings or in FOUNDRY_GITHUB_WEBHOOK_SECRET")
		}
		wake.Up(i.changed)
	}
	if !i.HasSecret() {
		return contracts.Problemf(contracts.CodeUnauthenticated,
			"this server takes no deliveries, because it has no secret in the web app's settings and FOUNDRY_GITHUB_WEBHOOK_SECRET is not set")
	}
	return contracts.Problemf(contracts.CodeUnauthenticated,
		"%s is missing or wrong; give the webhook the secret that the server has in the web app's settings or in FOUNDRY_GITHUB_WEBHOOK_SECRET", github.HeaderSignature)
}

// refusals is in memory only, so that nobody without the secret can fill the database.
type refusals struct {
	mu    sync.Mutex
	count int
	last  time.Time
	// hook is the webhook of the last one.
	hook string
}

// add reports whether this refusal is the first in a while.
func (r *refusals) add(hook string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.last) > refusalsShownFor {
		r.count = 0
	}
	r.count, r.last, r.hook = r.count+1, time.Now(), hook
	return r.count == 1
}

// clear takes a good signature from a webhook as a sign that its secret has been corrected.
func (r *refusals) clear(hook string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if hook == r.hook {
		r.count = 0
	}
}

func (r *refusals) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count = 0
}

func (r *refusals) recent() (count int, last time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.last) > refusalsShownFor {
		return 0, r.last
	}
	return r.count, r.last
}
