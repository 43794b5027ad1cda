package guest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/yamux"
	"go.uber.org/goleak"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

// These tests run the guest in their own process, where its races and leaks can
// be seen. Package sandbox tests what it does in a sandbox.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// startGuest returns the address at which a guest takes links.
func startGuest(t *testing.T) string {
	t.Helper()
	config := Config{Links: listen(t), Gateway: listen(t), Checkout: t.TempDir()}
	go func() { _ = Serve(config) }()
	return config.Links.Addr().String()
}

// link is the server's end.
type link struct {
	*yamux.Session
	t       *testing.T
	welcome guestapi.Welcome
}

func connect(t *testing.T, address string, epoch int64) link {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	check.NoError(t, err)
	check.NoError(t, guestapi.WriteGreeting(conn, guestapi.Hello{Version: guestapi.Version, Epoch: epoch}))
	l := link{t: t}
	l.welcome, err = guestapi.ReadGreeting[guestapi.Welcome](conn)
	check.NoError(t, err)
	l.Session, err = yamux.Client(conn, guestapi.Multiplexing())
	check.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func (l link) post(route string, call guestapi.Call) *http.Response {
	l.t.Helper()
	body, err := json.Marshal(call)
	check.NoError(l.t, err)
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			stream, err := l.Open()
			return guestapi.Stream{Conn: stream}, err
		},
	}}
	response, err := client.Post("http://guest"+route, "application/json", bytes.NewReader(body))
	check.NoError(l.t, err)
	return response
}

// call follows a command to its end, and returns its output.
func (l link) call(route string, call guestapi.Call) (output string) {
	l.t.Helper()
	response := l.post(route, call)
	defer response.Body.Close()
	for frames := bufio.NewReader(response.Body); ; {
		frame, err := guestapi.ReadFrame(frames)
		check.NoError(l.t, err)
		if output += string(frame.Data); frame.Exit != nil {
			return output
		}
	}
}

// hangUp starts a live command, and leaves at its first output.
func (l link) hangUp(call guestapi.Call) {
	call.Spec.Live = true
	_ = l.post(guestapi.RouteRun, call).Body.Close()
}

func callOf(id string, args ...string) guestapi.Call {
	return guestapi.Call{ID: id, Spec: guestapi.Spec{Args: args, Stdin: []byte("input"), Timeout: time.Hour, Keep: 1 << 20}}
}

func TestAnOlderEpochIsRefusedAndANewerOneTakesOver(t *testing.T) {
	address := startGuest(t)
	present := connect(t, address, 5)

	stale := connect(t, address, 4)
	<-stale.CloseChan()
	if stale.welcome.Refusal == "" {
		t.Error("the older epoch was given no reason")
	}
	if output := present.call(guestapi.RouteRun, callOf("1", "cat")); output != "input" {
		t.Errorf("over the present link a command gives %q", output)
	}

	next := connect(t, address, 6)
	<-present.CloseChan()
	resumed := callOf("1", "false")
	resumed.From[guestapi.Stdout] = 2
	if output := next.call(guestapi.RouteRun, resumed); output != "put" {
		t.Errorf("the next link is sent %q, want the rest of the first run's output", output)
	}
}

// startOnHost returns the address of a guest that has no sandbox. stop returns when [Serve] has.
func startOnHost(t *testing.T) (address string, stop func()) {
	t.Helper()
	config := Config{Host: true, Links: listen(t), Checkout: t.TempDir()}
	served := make(chan error, 1)
	go func() { served <- Serve(config) }()
	return config.Links.Addr().String(), func() {
		check.NoError(t, config.Links.Close())
		check.Is(t, <-served, net.ErrClosed)
	}
}

func TestAGuestThatStopsReportsNoCommandAsCancelled(t *testing.T) {
	address, stop := startOnHost(t)
	call := callOf("1", "sh", "-c", "echo started; exec sleep infinity")
	call.Spec.Live = true
	response := connect(t, address, 1).post(guestapi.RouteRun, call)
	defer response.Body.Close()
	frames := bufio.NewReader(response.Body)
	_, err := guestapi.ReadFrame(frames)
	check.NoError(t, err)

	stop()

	if frame, err := guestapi.ReadFrame(frames); err == nil {
		t.Errorf("the server is sent the exit %+v, want a broken link", frame.Exit)
	}
}

func TestAGuestThatHasStoppedAdmitsNoLink(t *testing.T) {
	address, stop := startOnHost(t)
	late, err := net.Dial("tcp", address)
	check.NoError(t, err)
	defer late.Close()
	// Connections are accepted in order, so the guest has the late one by now.
	connect(t, address, 1)
	stop()

	check.NoError(t, guestapi.WriteGreeting(late, guestapi.Hello{Version: guestapi.Version, Epoch: 2}))

	welcome, err := guestapi.ReadGreeting[guestapi.Welcome](late)
	check.NoError(t, err)
	check.Equal(t, "the refusal", welcome.Refusal, "it is stopping")
}

func TestTheGatewayCarriesAHalfClosedConnection(t *testing.T) {
	l := connect(t, startGuest(t), 1)
	program, err := net.Dial("tcp", l.welcome.Gateway)
	check.NoError(t, err)
	defer program.Close()
	fmt.Fprint(program, "question")
	check.NoError(t, program.(*net.TCPConn).CloseWrite())

	stream, err := l.Accept()
	check.NoError(t, err)
	question, err := io.ReadAll(stream)
	check.NoError(t, err)
	fmt.Fprint(stream, strings.ToUpper(string(question)))
	check.NoError(t, stream.Close())

	if answer, err := io.ReadAll(program); err != nil || string(answer) != "QUESTION" {
		t.Errorf("the program reads %q (%v)", answer, err)
	}
}

func TestCommandsAndLinksLeaveNoGoroutineOrFileBehind(t *testing.T) {
	// The collector would close a forgotten file.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	others := goleak.IgnoreCurrent()
	openFiles := func() int {
		files, err := os.ReadDir("/proc/self/fd")
		check.NoError(t, err)
		return len(files)
	}
	work := func(t *testing.T) {
		address := startGuest(t)
		for epoch := range int64(3) {
			l, id := connect(t, address, epoch), fmt.Sprint(epoch)
			l.call(guestapi.RouteRun, callOf(id+"ends", "cat"))
			l.call(guestapi.RouteRun, callOf(id+"missing", "no-such-program"))
			l.call(guestapi.RouteRun, callOf(id+"empty"))
			l.hangUp(callOf(id+"floods", "yes"))
			l.call(guestapi.RouteCancel, callOf(id+"floods"))
			check.NoError(t, l.post(guestapi.RouteRelease, callOf(id+"floods")).Body.Close())
		}
	}
	// The runtime opens a few files of its own at first use.
	t.Run("first", work)
	check.NoError(t, goleak.Find(others))
	before := openFiles()

	t.Run("again", work)

	check.NoError(t, goleak.Find(others))
	if after := openFiles(); after != before {
		t.Errorf("%d files are open, want %d as before", after, before)
	}
}
