package guest

import (
	"context"
	"maps"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/internal/guest/mcpclient"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

// quietAfter is how long after the last release the guest gives its free memory back.
const quietAfter = time.Second

// commands is every command that this boot has heard of.
type commands struct {
	config  Config
	probe   probe
	files   runtimeFiles
	secrets secrets
	network network
	servers *mcpclient.Servers

	mu   sync.Mutex
	byID map[string]*command
	// released holds the ids that stay used, and abandoned the operations of which no further command may start.
	released, abandoned idSet
	// tidy is needed because Go would keep the pages of a large output for minutes, in each idle sandbox.
	tidy *time.Timer
}

func newCommands(config Config) *commands {
	return &commands{
		config: config, files: runtimeFiles{dir: config.RuntimeDir, verified: map[guestapi.RuntimeFile]stamp{}},
		byID: map[string]*command{}, tidy: time.AfterFunc(quietAfter, debug.FreeOSMemory),
		network: network{config: config, relays: map[string]net.Listener{}}, servers: newServers(config),
	}
}

func (cs *commands) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("PUT "+guestapi.RouteUpload, cs.config.serveUpload)
	handle(mux, guestapi.RouteRun, cs.run)
	handle(mux, guestapi.RouteCancel, cs.cancel)
	handle(mux, guestapi.RouteAbandon, cs.abandon)
	handle(mux, guestapi.RouteTell, cs.tell)
	handle(mux, guestapi.RouteVerify, cs.files.verify)
	handle(mux, guestapi.RouteRelease, cs.release)
	return mux
}

// claim returns the command of a call, and whether the caller is the first to
// name it. There is none once it has been released or abandoned.
func (cs *commands) claim(call guestapi.Call) (c *command, first bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c, known := cs.byID[call.ID]
	if cs.released.has(call.ID) || cs.abandoned.has(operationOf(call.ID)) {
		return nil, false
	}
	if !known {
		c = newCommand(call.Spec)
		cs.byID[call.ID] = c
	}
	return c, !known
}

func (cs *commands) run(w http.ResponseWriter, r *http.Request, call guestapi.Call) {
	c, first := cs.claim(call)
	if c == nil {
		w.WriteHeader(guestapi.StatusReleased)
		return
	}
	// The follower comes first, so that a live command waits for it from its first byte.
	f := c.attach(call.From)
	if first {
		cs.network.mend()
		call.Spec.Mask = cs.secrets.toMask(call.Spec)
		go c.execute(cs.config, &cs.probe, cs.servers, call.Spec)
	}
	follow(w, r, f)
	if call.Spec.Unattended > 0 {
		cs.expire(call.ID, call.Spec.Unattended)
	}
}

// expire releases a command after a time, unless somebody has come to follow it by then.
func (cs *commands) expire(id string, after time.Duration) {
	time.AfterFunc(after, func() {
		cs.mu.Lock()
		c := cs.byID[id]
		cs.mu.Unlock()
		if c != nil && c.unattended() >= after {
			cs.forget(id)
		}
	})
}

func (cs *commands) cancel(w http.ResponseWriter, r *http.Request, call guestapi.Call) {
	c, first := cs.claim(call)
	if c == nil {
		w.WriteHeader(guestapi.StatusReleased)
		return
	}
	c.cancel()
	if first {
		c.finish(guestapi.Exit{Ending: guestapi.Cancelled})
	}
	follow(w, r, c.attach(call.From))
}

func operationOf(id string) string {
	operation, _, _ := strings.Cut(id, "/")
	return operation
}

func (cs *commands) abandon(w http.ResponseWriter, _ *http.Request, call guestapi.Call) {
	var ending []*command
	cs.mu.Lock()
	cs.abandoned.add(call.ID)
	for id, c := range cs.byID {
		if operationOf(id) == call.ID {
			c.cancel()
			ending = append(ending, c)
		}
	}
	cs.mu.Unlock()
	for _, c := range ending {
		c.wait()
	}
	// A server that has left asks again.
	_ = guestapi.WriteFrame(w, guestapi.Frame{Exit: &guestapi.Exit{Ending: guestapi.Cancelled}})
}

func (cs *commands) release(_ http.ResponseWriter, _ *http.Request, call guestapi.Call) {
	cs.forget(call.ID)
}

// forget ends a command, and keeps only the fact that its id is used.
func (cs *commands) forget(id string) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.byID[id]; c != nil {
		c.cancel()
		go func() {
			c.wait()
			cs.tidy.Reset(quietAfter)
		}()
	}
	delete(cs.byID, id)
	cs.released.add(id)
}

// end ends every command and MCP server that runs, and waits for that.
func (cs *commands) end() {
	defer cs.servers.Close()
	cs.mu.Lock()
	all := slices.Collect(maps.Values(cs.byID))
	cs.mu.Unlock()
	for _, c := range all {
		c.cancel()
	}
	for _, c := range all {
		c.wait()
	}
}

func follow(w http.ResponseWriter, r *http.Request, f *follower) {
	defer f.detach()
	control := http.NewResponseController(w)
	defer context.AfterFunc(r.Context(), func() {
		f.detach()
		_ = control.SetWriteDeadline(time.Now())
	})()
	for {
		frame, ok := f.next()
		if !ok || guestapi.WriteFrame(w, frame) != nil || frame.Exit != nil || control.Flush() != nil {
			return
		}
	}
}
