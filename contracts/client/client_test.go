package client

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/foundry-agents/foundry/contracts"
)

func TestAWriteWhoseAnswerIsLostIsRepeatedWithItsKey(t *testing.T) {
	keys := make(chan string, 4)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch keys <- r.Header.Get("Idempotency-Key"); len(keys) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			http.Error(w, "a proxy's own page", http.StatusBadGateway)
		default:
			_, _ = io.WriteString(w, `{"id":"message_1"}`)
		}
	}))
	defer server.Close()
	c, err := New(server.URL, "token")
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if sent, err := c.Send(t.Context(), "session_1", "text"); err != nil || sent.ID != "message_1" {
			t.Fatalf("got %+v, %v", sent, err)
		}
	}
	if seen := slices.Compact([]string{<-keys, <-keys, <-keys}); len(seen) != 1 || seen[0] == "" || seen[0] == <-keys {
		t.Errorf("the first write had the keys %q, and the next must have another", seen)
	}
}

func TestPatience(t *testing.T) {
	var (
		refused     = &net.OpError{Op: "dial", Err: errors.New("refused")}
		unavailable = contracts.Problemf(contracts.CodeUnavailable, "slow")
		conflict    = contracts.Problemf(contracts.CodeConflict, "no")
	)
	for name, test := range map[string]struct {
		write   bool
		answers []error // the last one is repeated
		lasts   time.Duration
		inDoubt bool
	}{
		"a refusal is final":            {write: true, answers: []error{conflict}},
		"a write that never left":       {write: true, answers: []error{refused}, lasts: requestPatience},
		"a read":                        {answers: []error{unavailable}, lasts: requestPatience},
		"a write that may have arrived": {write: true, answers: []error{io.EOF, refused}, lasts: doubtPatience, inDoubt: true},
		"a refusal ends the doubt":      {write: true, answers: []error{unavailable, conflict}},
		"so does a success":             {write: true, answers: []error{unavailable, nil}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began, attempts := time.Now(), 0
				_, err := persist(t.Context(), requestPatience, test.write, nil, func() (struct{}, error) {
					attempts++
					return struct{}{}, test.answers[min(attempts, len(test.answers))-1]
				})
				lasted := time.Since(began)
				if !errors.Is(err, test.answers[len(test.answers)-1]) || errors.Is(err, ErrOutcomeUnknown) != test.inDoubt ||
					lasted < test.lasts || lasted > test.lasts+2*time.Second {
					t.Errorf("after %s on the fake clock: %v", lasted, err)
				}
			})
		})
	}
}

func TestALastingFailureIsToldOfOnce(t *testing.T) {
	limited := contracts.Problemf(contracts.CodeRateLimited, "slow down")
	for name, test := range map[string]struct {
		answers []error
		told    []error
	}{
		"a blip":       {answers: []error{io.EOF, nil}},
		"an outage":    {answers: []error{io.EOF}, told: []error{io.EOF}},
		"a rate limit": {answers: []error{limited, limited, nil}, told: []error{limited}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var told []error
			attempts := 0
			_, _ = persist(t.Context(), requestPatience, false, func(cause error) { told = append(told, cause) }, func() (struct{}, error) {
				attempts++
				return struct{}{}, test.answers[min(attempts, len(test.answers))-1]
			})
			if !slices.Equal(told, test.told) {
				t.Errorf("of %s the caller was told %v", name, told)
			}
		})
	}
}

func TestASlowFirstFailureIsStillRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := 0
		_, err := persist(t.Context(), requestPatience, false, nil, func() (struct{}, error) {
			if attempts++; attempts > 1 {
				return struct{}{}, nil
			}
			slow, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			<-slow.Done()
			return struct{}{}, io.EOF
		})
		if err != nil {
			t.Error(err)
		}
	})
}
