// Package guest is the program that runs inside every sandbox. It runs commands
// for the server, and offers the gateway on the sandbox's loopback.
//
// It outlives the server. While no link is up, commands go on, their output is
// kept, and connections to the gateway wait. When the guest itself dies, the
// next one has another boot id, which tells the server that outcomes are unknown.
package guest

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/foundry-agents/foundry/internal/guest/terminal"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

// gatewayPatience is how long a connection to the gateway waits for a link.
const gatewayPatience = 5 * time.Minute

// Config says where a guest finds its things.
type Config struct {
	// Links yields the server's connections.
	Links net.Listener
	// Gateway yields the connections of programs in the sandbox. It is nil on a host.
	Gateway    net.Listener
	Checkout   string
	RuntimeDir string
	// Inherit names variables that commands inherit beyond the usual few.
	Inherit []string
	// Host says that there is no sandbox: the machine's processes, ports and limits are not the guest's to
	// watch or touch. Commands inherit all of the guest's environment, and those that run end with [Serve].
	Host bool
	// FileTool is the command line of a program that calls [filetool.Main], and AgentTool of one that calls [acpclient.Main].
	FileTool, AgentTool []string
	// Run, if set, takes the place of all processes but terminals. It is for a test's double of a sandbox.
	Run Runner
}

type guest struct {
	Config
	bootID    string
	commands  *commands
	terminals *terminal.Set
	watcher   *watcher

	mu    sync.Mutex
	epoch int64
	link  *yamux.Session
	// relinked is closed, and replaced, whenever link is.
	relinked chan struct{}
	stopping bool
}

// Serve runs a guest until the listener of links fails or is closed.
func Serve(config Config) error {
	g := &guest{Config: config, bootID: rand.Text(), commands: newCommands(config), relinked: make(chan struct{})}
	g.watcher = newWatcher()
	g.terminals = &terminal.Set{Dir: config.Checkout, Changed: g.watcher.stir}
	if config.Host {
		defer g.stop()
	} else {
		go func() { _ = accept(config.Gateway, g.forward) }()
	}
	return accept(config.Links, g.serveLink)
}

// stop ends the commands. The link goes first, as when a sandbox ends: otherwise
// the server could be told that they were cancelled, which it has not asked for.
func (g *guest) stop() {
	g.mu.Lock()
	g.stopping = true
	if g.link != nil {
		_ = g.link.Close()
	}
	g.mu.Unlock()
	g.commands.end()
}

func accept(listener net.Listener, serve func(net.Conn)) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return fmt.Errorf("accept on %s: %w", listener.Addr(), err)
		}
		go func() {
			defer conn.Close()
			serve(conn)
		}()
	}
}

func (g *guest) serveLink(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(guestapi.HandshakeTimeout))
	hello, err := guestapi.ReadGreeting[guestapi.Hello](conn)
	if err != nil {
		return
	}
	if link := g.admit(conn, hello); link != nil {
		server := http.Server{Handler: g.routes(), ReadHeaderTimeout: time.Minute}
		// It ends when the link does, and the server then makes another.
		_ = server.Serve(guestapi.Listener{Session: link})
	}
}

// admit answers a hello, and makes the connection the link unless it is stale or too late.
func (g *guest) admit(conn net.Conn, hello guestapi.Hello) *yamux.Session {
	g.mu.Lock()
	defer g.mu.Unlock()
	welcome := guestapi.Welcome{Version: guestapi.Version, BootID: g.bootID, RuntimeDir: g.RuntimeDir, Architecture: runtime.GOARCH}
	if !g.Host {
		welcome.Gateway = g.Gateway.Addr().String()
	}
	switch {
	case g.stopping:
		welcome.Refusal = "it is stopping"
	case hello.Epoch < g.epoch:
		welcome.Refusal = fmt.Sprintf("epoch %d has been replaced by epoch %d", hello.Epoch, g.epoch)
	}
	if err := guestapi.WriteGreeting(conn, welcome); err != nil || welcome.Refusal != "" {
		return nil
	}
	_ = conn.SetDeadline(time.Time{})
	link, err := yamux.Server(conn, guestapi.Multiplexing())
	if err != nil {
		return nil
	}
	if g.link != nil {
		_ = g.link.Close()
	}
	g.epoch, g.link = hello.Epoch, link
	close(g.relinked)
	g.relinked = make(chan struct{})
	return link
}

// forward carries one connection to the gateway, without reading it.
func (g *guest) forward(conn net.Conn) {
	stream := g.openStream()
	if stream == nil {
		return
	}
	go func() {
		_, _ = io.Copy(stream, conn)
		_ = stream.Close()
	}()
	_, _ = io.Copy(conn, stream)
}

func (g *guest) openStream() net.Conn {
	patience := time.After(gatewayPatience)
	for {
		g.mu.Lock()
		link, relinked := g.link, g.relinked
		g.mu.Unlock()
		if link != nil {
			if stream, err := link.Open(); err == nil {
				return stream
			}
		}
		select {
		case <-relinked:
		case <-patience:
			return nil
		}
	}
}
