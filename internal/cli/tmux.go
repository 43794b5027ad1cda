package cli

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/tmux"
	"github.com/foundry-agents/foundry/internal/tasklist"
)

// windowsInterval is how often tmux is asked for its windows. To be told instead, one must add hooks to it or be an attached client.
const windowsInterval = time.Second

// offlineMark takes the place of every mark while the server is away.
var offlineMark = tmux.Mark{State: "offline", Symbol: "~"}

// markedWindow is one line of the output.
type markedWindow struct {
	WindowID string           `json:"windowId"`
	Branch   string           `json:"branch"`
	State    string           `json:"state"`
	TaskID   contracts.TaskID `json:"taskId"`
}

// windowMarks keeps tmux's marks in step with the tasks.
type windowMarks struct {
	*cli
	marker tmux.Marker
	// marks and tasks are by branch.
	marks map[string]tmux.Mark
	tasks map[string]contracts.TaskID
	// view is the last that was taken, and shown what has been printed of it.
	view  tasklist.View
	shown []markedWindow
}

func (c *cli) tmuxCommand() *cobra.Command {
	var (
		socket       string
		once, remove bool
	)
	command := c.local("tmux", "Mark the tmux windows that are named after task branches", func(ctx context.Context, _ []string) error {
		w := &windowMarks{cli: c, marker: tmux.Marker{Server: tmux.Server{Socket: socket, Environ: c.Environ}}}
		if remove {
			return w.marker.Clear(ctx)
		}
		err := w.run(ctx, once)
		if errors.Is(err, tmux.ErrNoServer) {
			return fmt.Errorf("%w; start tmux, or name its socket with --socket", err)
		}
		return err
	})
	command.Long = command.Short + ".\n\nThe status line shows ● running, ○ queued, ? waiting for a person, ✓ done or ✗ failed, and ~ while the server is away.\n" +
		"It runs until it is interrupted, and then takes its marks away."
	command.Flags().BoolVar(&once, "once", false, "set the marks, leave them, and end")
	command.Flags().BoolVar(&remove, "clear", false, "take all marks away, and end")
	pathFlag(command, &socket, "socket", "the `path` of tmux's socket (default: the one that tmux itself would use)")
	command.MarkFlagsMutuallyExclusive("once", "clear")
	return command
}

func (w *windowMarks) run(ctx context.Context, once bool) error {
	api, err := w.connect()
	if err != nil {
		return err
	}
	// The marks are also taken away when nobody reads the output any more, or the pane is closed.
	signal.Ignore(syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	list := tasklist.New()
	go func() { end(list.Follow(ctx, api)) }()
	for !w.view.Loaded {
		view, err := list.Next(ctx)
		if err != nil {
			return err
		}
		w.take(view)
	}
	if once {
		marked, err := w.mark(ctx)
		if err != nil {
			return err
		}
		return showList(w.cli, marked, "No window is named after a task's branch.", []string{"WINDOW", "STATE", "TASK", "BRANCH"}, markedWindow.cells)
	}

	if err := w.marker.Claim(ctx); err != nil {
		return err
	}
	w.notef("Marking the windows that are named after task branches. Ctrl-C takes the marks away.")
	err = w.keep(ctx, list)
	switch cleared := w.marker.Clear(context.WithoutCancel(ctx)); {
	case errors.Is(cleared, tmux.ErrNoServer):
		w.notef("tmux has ended.")
	case errors.Is(cleared, tmux.ErrReplaced):
		w.notef("Another `foundry tmux` has taken over.")
	default:
		return errors.Join(err, cleared)
	}
	return nil
}

// keep ends only with an error.
func (w *windowMarks) keep(ctx context.Context, list *tasklist.List) error {
	for ticks := time.Tick(windowsInterval); ; {
		// A change that tmux has begun is awaited, so that it cannot land after the marks are cleared.
		marked, err := w.mark(context.WithoutCancel(ctx))
		if err == nil {
			err = w.printChanges(marked)
		}
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticks:
		}
		// However many tasks change, tmux is run no more often for it.
		select {
		case <-list.Changed():
			w.take(list.View())
		default:
		}
	}
}

// take lets the most urgent task have a branch that several repositories have.
func (w *windowMarks) take(view tasklist.View) {
	if view.Offline && !w.view.Offline {
		w.notef("The connection to the server is lost; waiting for it.")
	} else if !view.Offline && w.view.Offline {
		w.notef("Connected again.")
	}
	if view.Partial && !w.view.Partial {
		w.notef("Not all tasks are followed: at most %d are, the most urgent first.", tasklist.MaxTasks)
	}
	w.view, w.marks, w.tasks = view, map[string]tmux.Mark{}, map[string]contracts.TaskID{}
	for _, task := range slices.Backward(view.Tasks) {
		state := tasklist.StateOf(task.Status)
		mark := tmux.Mark{State: string(state), Symbol: state.Symbol()}
		if view.Offline {
			mark = offlineMark
		}
		w.marks[task.Branch], w.tasks[task.Branch] = mark, task.ID
	}
}

func (w *windowMarks) mark(ctx context.Context) ([]markedWindow, error) {
	windows, err := w.marker.Set(ctx, w.marks)
	marked := make([]markedWindow, len(windows))
	for i, window := range windows {
		marked[i] = markedWindow{WindowID: window.ID, Branch: window.Name, State: w.marks[window.Name].State, TaskID: w.tasks[window.Name]}
	}
	return marked, err
}

func (m markedWindow) cells() []string {
	return []string{m.WindowID, m.State, string(m.TaskID), m.Branch}
}

func (w *windowMarks) printChanges(marked []markedWindow) error {
	before := w.shown
	w.shown = marked
	for _, window := range marked {
		if slices.Contains(before, window) {
			continue
		}
		if err := show(w.cli, window, func(m markedWindow) [][]string { return [][]string{m.cells()} }); err != nil {
			return err
		}
	}
	return nil
}
