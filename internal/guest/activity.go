package guest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/foundry-agents/foundry/internal/guest/mask"
	"github.com/foundry-agents/foundry/internal/guest/procfs"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// Nothing signals a new process or port, so /proc is read: soon after
	// something has happened, then ever more seldom, and never while the guest is alone.
	soonestScan = 250 * time.Millisecond
	latestScan  = 4 * time.Second
)

// watcher finds what is going on in the sandbox.
type watcher struct {
	// stirred holds a mark if something has happened since the last scan.
	stirred chan struct{}

	mu    sync.Mutex
	ports procfs.Ports
}

func newWatcher() *watcher { return &watcher{stirred: make(chan struct{}, 1)} }

func (w *watcher) stir() {
	select {
	case w.stirred <- struct{}{}:
	default:
	}
}

func (g *guest) awaitActivity(w http.ResponseWriter, r *http.Request, call guestapi.ActivityCall) {
	for pause := soonestScan; ; pause = min(2*pause, latestScan) {
		activity, alone := g.watcher.scan(g.processes(), g.leadsToGateway, g.commands.secrets.toMask(guestapi.Spec{Masked: true}))
		activity.Terminals = g.terminals.List()
		// It is numbers and strings.
		answer, _ := json.Marshal(activity)
		if sum := sha256.Sum256(answer); !bytes.Equal(sum[:], call.Known) {
			// A server that has left asks again.
			_, _ = w.Write(answer)
			return
		}
		var due <-chan time.Time
		if !alone {
			due = time.After(pause)
		}
		select {
		case <-due:
		case <-g.watcher.stirred:
			// A run of short commands costs one scan, and a process gets time to start.
			time.Sleep(soonestScan)
			pause = soonestScan
		case <-r.Context().Done():
			return
		}
	}
}

// processes leaves out a provider's own. It has none in a test's double, whose /proc is the machine's.
func (g *guest) processes() procfs.Table {
	if g.Run != nil {
		return nil
	}
	return procfs.Processes().Below(os.Getppid())
}

func (w *watcher) scan(table procfs.Table, leadsToGateway func(port uint16) bool, secrets []string) (activity guestapi.Activity, alone bool) {
	self := os.Getpid()
	if len(table) == 0 || table.Alone(self) {
		return activity, true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	shown := lineMasker(secrets)
	describe := func(p procfs.Process) guestapi.Process {
		return guestapi.Process{PID: p.PID, Command: shown(procfs.CommandLine(p.PID))}
	}
	background := table.Background(self)
	for _, p := range background[:min(len(background), guestapi.MaxProcesses)] {
		activity.Processes = append(activity.Processes, describe(p))
	}
	for _, l := range w.ports.Listening(table) {
		// Where the guest's parent is not the first process, a port with no known owner is the provider's.
		ours := l.Owner.PID != 0 || os.Getppid() == 1
		if ours && !leadsToGateway(l.Port) && len(activity.Ports) < guestapi.MaxPorts {
			activity.Ports = append(activity.Ports, guestapi.Port{Port: l.Port, Process: describe(l.Owner)})
		}
	}
	return activity, false
}

// lineMasker returns what masks a command line and only then cuts it, so that it cannot end in half a secret.
func lineMasker(secrets []string) func(line []byte) []byte {
	hide := mask.Hider(secrets)
	return func(line []byte) []byte {
		masked := hide(string(line))
		return []byte(masked[:min(len(masked), guestapi.MaxCommandBytes)])
	}
}

func (g *guest) endProcess(w http.ResponseWriter, _ *http.Request, call guestapi.ProcessCall) {
	table := g.processes()
	background := table.Background(os.Getpid())
	i := slices.IndexFunc(background, func(p procfs.Process) bool { return p.PID == call.PID })
	if i < 0 {
		w.WriteHeader(guestapi.StatusUnknown)
		return
	}
	defer g.watcher.stir()
	tree := table.Tree(background[i])
	for _, p := range tree {
		_ = syscall.Kill(p.PID, syscall.SIGTERM)
	}
	// These are not the guest's children, so it cannot wait for them.
	for deadline := time.Now().Add(killGrace); slices.ContainsFunc(tree, procfs.Process.Alive) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	table = procfs.Processes()
	for _, survivor := range slices.DeleteFunc(tree, func(p procfs.Process) bool { return !p.Alive() }) {
		for _, p := range table.Tree(survivor) {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	}
}
