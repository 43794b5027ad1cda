package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
)

const (
	// stateOption and symbolOption are a window's. People's own formats may use them.
	stateOption  = "@foundry_state"
	symbolOption = "@foundry_symbol"
	// claimOption is global.
	claimOption = "@foundry_claim"
	// prefix begins the formats of a marked window. It is not what a person would write, and so tells them apart.
	prefix = "#{?" + symbolOption + ",#{" + symbolOption + "},}"
)

var formatOptions = [...]string{"window-status-format", "window-status-current-format"}

// keptOption holds a marked window's own format after a "=", which tells an empty one from none.
func keptOption(option string) string { return "@foundry_kept_" + option }

// ErrReplaced says that another [Marker] has claimed the server, and the marks are now that one's.
var ErrReplaced = errors.New("another process has taken over the marks")

// Mark is a word for scripts and a symbol for the status line. Neither may hold "#" or ";". The zero value is no mark.
type Mark struct{ State, Symbol string }

// Window is one that has a mark.
type Window struct{ ID, Name string }

// Marker keeps the marks of one server.
type Marker struct {
	Server
	claim string
}

// Claim has any earlier marker that has claimed the server give way.
func (m *Marker) Claim(ctx context.Context) error {
	m.claim = rand.Text()
	_, err := m.run(ctx, command{"set-option", "-g", claimOption, m.claim})
	return err
}

// Set gives each window the mark for its name, and returns those that have one.
func (m *Marker) Set(ctx context.Context, marks map[string]Mark) ([]Window, error) {
	windows, claim, err := m.look(ctx)
	switch {
	case errors.Is(err, errNoSession):
		return nil, nil
	case err != nil:
		return nil, err
	case m.claim != "" && claim != m.claim && len(windows) > 0:
		return nil, ErrReplaced
	}
	var marked []Window
	for _, w := range windows {
		if err := m.set(ctx, w, marks[w.name]); err != nil {
			// It may have been closed meanwhile.
			now, _, unseen := m.look(ctx)
			if unseen != nil || slices.ContainsFunc(now, func(other window) bool { return other.id == w.id }) {
				return nil, errors.Join(err, unseen)
			}
		} else if marks[w.name] != (Mark{}) {
			marked = append(marked, Window{ID: w.id, Name: w.name})
		}
	}
	return marked, nil
}

// Clear takes away every mark, whoever has set it, and the claim. A marker that has been replaced leaves them.
func (m *Marker) Clear(ctx context.Context) error {
	if _, err := m.Set(ctx, nil); err != nil {
		return err
	}
	_, err := m.run(ctx, command{"set-option", "-gu", claimOption})
	return err
}

// set makes its changes in one call, which tmux completes even if this process is killed.
func (m *Marker) set(ctx context.Context, w window, mark Mark) error {
	var changes []command
	for i, option := range formatOptions {
		f := w.formats[i]
		prefixed := strings.HasPrefix(f.value, prefix)
		original := strings.TrimPrefix(f.value, prefix)
		// A format that shows the mark by itself is left as it is.
		wanted := mark != Mark{} && !strings.Contains(original, "@foundry_")
		switch {
		case wanted && !prefixed:
			own, err := m.run(ctx, command{"show-options", "-wq", "-t", w.id, option})
			if err != nil {
				return err
			}
			keep := w.unset(keptOption(option))
			if own != "" {
				keep = w.expand(keptOption(option), "=#{"+option+"}")
			}
			changes = append(changes, keep, w.addPrefix(option))
		case wanted && !f.kept && original != f.global:
			// The global format has changed since it was copied.
			if changes = append(changes, w.unset(option)); !strings.Contains(f.global, "@foundry_") {
				changes = append(changes, w.addPrefix(option))
			}
		case wanted:
		case prefixed && f.kept:
			changes = append(changes, w.expand(option, "#{s/^=//:"+keptOption(option)+"}"), w.unset(keptOption(option)))
		case prefixed:
			changes = append(changes, w.unset(option))
		case f.kept:
			changes = append(changes, w.unset(keptOption(option)))
		}
	}
	switch mark {
	case w.mark:
	case Mark{}:
		changes = append(changes, w.unset(stateOption), w.unset(symbolOption))
	default:
		changes = append(changes, w.expand(symbolOption, mark.Symbol), w.expand(stateOption, mark.State))
	}
	if len(changes) == 0 {
		return nil
	}
	_, err := m.run(ctx, changes...)
	return err
}

func (w window) unset(option string) command { return command{"set-option", "-wu", "-t", w.id, option} }

// expand sets an option to what a format gives. The values that it refers to are not expanded again.
func (w window) expand(option, format string) command {
	return command{"set-option", "-wF", "-t", w.id, option, format}
}

func (w window) addPrefix(option string) command {
	return w.expand(option, strings.ReplaceAll(prefix, "#", "##")+"#{"+option+"}")
}
