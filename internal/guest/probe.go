package guest

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync/atomic"
	"time"
)

const (
	probeTimeout = 30 * time.Second
	probeScript  = `[[ $BASH_VERSION ]] && ! shopt -q login_shell && echo ready`
)

// probe has the program called bash show, once on each boot, that it is a non-login Bash. A failure is not
// kept, so that a repair takes effect at once. It fails only Bash's commands, so that others can make the repair.
type probe struct{ passed atomic.Bool }

// check says why a command line is not fit to run.
func (p *probe) check(args []string) error {
	if len(args) == 0 || args[0] != "bash" || p.passed.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	process := exec.CommandContext(ctx, "bash", "--noprofile", "--norc", "-c", probeScript)
	process.Dir, process.Env, process.WaitDelay = "/", environment("/", nil), pipeGrace
	said, err := process.Output()
	if string(said) == "ready\n" {
		p.passed.Store(true)
		return nil
	}
	cause := fmt.Sprintf("%s answered its probe with %.200q", process.Path, said)
	if process.ProcessState == nil {
		cause = err.Error()
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		cause = fmt.Sprintf("%s failed its probe with %v, and said %.200q", process.Path, exit, append(said, exit.Stderr...))
	}
	return fmt.Errorf("the sandbox needs Bash, and %s; install or repair it on the sandbox's PATH, and try again", cause)
}
