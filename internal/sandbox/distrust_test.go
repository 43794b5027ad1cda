package sandbox_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/yamux"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// impostor is a driver whose guest does what a test says with each connection.
type impostor struct {
	sandbox.Driver
	guest func(net.Conn)
}

func (i impostor) Attach(context.Context, sandbox.Handle) (net.Conn, error) {
	ours, theirs := net.Pipe()
	go func() {
		defer theirs.Close()
		if _, err := guestapi.ReadGreeting[guestapi.Hello](theirs); err == nil {
			i.guest(theirs)
		}
	}()
	return ours, nil
}

// withGuest returns a sandbox, and a context that ends if the guest can keep it busy for ever.
func withGuest(t *testing.T, guest func(net.Conn)) (context.Context, *sandbox.Sandbox) {
	pool := sandbox.NewPool(sandbox.Config{
		Drivers: map[contracts.SandboxProviderID]sandbox.Driver{"": impostor{guest: guest}},
		Admit:   func(context.Context, contracts.SandboxID) (sandbox.Admission, error) { return sandbox.Admission{}, nil },
		Gateway: func(contracts.TaskID) http.Handler { return http.NotFoundHandler() },
		Log:     slog.New(slog.DiscardHandler),
	})
	t.Cleanup(pool.Close)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx, pool.Open("sbx_impostor")
}

// linked returns a guest whose handshake is honest.
func linked(then func(*yamux.Session)) func(net.Conn) {
	return func(conn net.Conn) {
		_ = guestapi.WriteGreeting(conn, guestapi.Welcome{Version: guestapi.Version, BootID: "boot"})
		if session, err := yamux.Server(conn, guestapi.Multiplexing()); err == nil {
			defer session.Close()
			then(session)
		}
	}
}

func serving(handler http.HandlerFunc) func(net.Conn) {
	return linked(func(session *yamux.Session) { _ = http.Serve(guestapi.Listener{Session: session}, handler) })
}

// endlessly returns a guest that answers with next(0), next(1) and so on, for as long as anyone reads.
func endlessly(next func(i int64) string) func(net.Conn) {
	return serving(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for i := int64(0); r.Context().Err() == nil; i++ {
			if _, err := io.WriteString(w, next(i)); err != nil {
				return
			}
		}
	})
}

func repeating(text string) func(net.Conn) { return endlessly(func(int64) string { return text }) }

func encode(frame guestapi.Frame) string {
	var encoded strings.Builder
	_ = guestapi.WriteFrame(&encoded, frame)
	return encoded.String()
}

func TestALyingGuestGetsAnError(t *testing.T) {
	t.Parallel()
	x := []byte("x")
	for name, c := range map[string]struct {
		guest func(net.Conn)
		want  string
	}{
		"a frame with no end":        {repeating("xxxxxxxx"), "oversized"},
		"a frame too large":          {repeating(encode(guestapi.Frame{Data: make([]byte, guestapi.MaxChunk+1)})), "malformed frame"},
		"a negative size":            {repeating(`{"size":-1}` + "\n"), "malformed frame"},
		"not JSON":                   {repeating("<html>\n"), "malformed frame"},
		"empty frames":               {repeating("{}\n"), "empty frame"},
		"the same offset again":      {repeating(encode(guestapi.Frame{Data: x})), "out of order"},
		"an offset that overflows":   {repeating(encode(guestapi.Frame{Data: x, Offset: math.MaxInt64})), "out of order"},
		"a third output":             {repeating(encode(guestapi.Frame{Data: x, Output: 2})), "out of order"},
		"an ending of its own":       {repeating(encode(guestapi.Frame{Exit: &guestapi.Exit{Ending: "fine"}})), "impossible exit"},
		"a code that no process has": {repeating(encode(guestapi.Frame{Exit: &guestapi.Exit{Ending: guestapi.Exited, Code: -1}})), "impossible exit"},
		"output with no end": {
			endlessly(func(i int64) string { return encode(guestapi.Frame{Offset: i << 10, Data: make([]byte, 1<<10)}) }),
			"more output than it was asked for",
		},
		"a redirect": {
			serving(func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			}),
			"answered 307",
		},
		"every stream closed at once": {serving(func(http.ResponseWriter, *http.Request) {}), "keeps breaking off"},
		"every link closed at once":   {linked(func(session *yamux.Session) { _, _ = session.Accept() }), "keeps breaking off"},
		"a long greeting":             {func(conn net.Conn) { fmt.Fprint(conn, strings.Repeat("x", 1<<20)) }, "greeting is too long"},
		"no boot id":                  {func(conn net.Conn) { fmt.Fprintln(conn, `{"version":1}`) }, "no boot id"},
		"a later protocol":            {func(conn net.Conn) { fmt.Fprintln(conn, `{"version":999,"bootId":"b"}`) }, "upgrade Foundry"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, s := withGuest(t, c.guest)
			check.Error(t, second(s.Shell(ctx, sandbox.Ticket{ID: "1"}, "true", untilStopped)), c.want)
		})
	}
}

func TestAGuestThatHoardsStreamsLosesItsLink(t *testing.T) {
	t.Parallel()
	const plenty = 2000
	opened := make(chan int, 1)
	ctx, s := withGuest(t, linked(func(session *yamux.Session) {
		count := 0
		for ; count < plenty; count++ {
			stream, err := session.Open()
			if err != nil {
				break
			}
			// The server answers and closes its side. This side stays open.
			fmt.Fprint(stream, "GET / HTTP/1.0\r\n\r\n")
			_, _ = io.Copy(io.Discard, stream)
		}
		opened <- count
	}))

	check.NoError(t, second(s.NewTicket(ctx, "1")))

	if count := <-opened; count == plenty {
		t.Errorf("the guest holds %d streams and still has its link", count)
	}
}

func TestWhatAGuestClaimsThatGitSaidIsChecked(t *testing.T) {
	t.Parallel()
	claiming := func(t *testing.T, output string) (context.Context, *sandbox.Sandbox) {
		return withGuest(t, serving(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, encode(guestapi.Frame{Data: []byte(output)}), encode(guestapi.Frame{Exit: &guestapi.Exit{Ending: guestapi.Exited}}))
		}))
	}
	id := strings.Repeat("a", 40)
	record := ":100644 100644 " + id + " " + id + " M\x00file\x00"

	ctx, s := claiming(t, "--upload-pack=x")
	check.Error(t, second(s.Snapshot(ctx, sandbox.Base{})), "for an object id")

	for listing, want := range map[string]string{
		":\x00\x00":                "malformed list",
		record:                     "no line counts",
		record + "-5\t1\tfile\x00": "no line counts",
	} {
		ctx, s := claiming(t, listing)
		check.Error(t, second(s.ChangedFiles(ctx, sandbox.Snapshot{})), want)
	}
}
