package sandbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

// Environment is what a task's repository adds to the programs that people and agents run.
type Environment struct {
	// Network, if set, sends programs through the gateway's proxy.
	Network *guestapi.Network
	// Variables are NAME=VALUE.
	Variables []string
	Secrets   []Secret
	// Start is the script that brings up services, once the checkout has been set up.
	Start string
}

// Secret is a variable whose value is kept out of output.
type Secret struct {
	Name, Value string
	SetupOnly   bool
}

// dress gives a command the task's environment as it is now. Unless the command
// is part of the setup, it also sees to it that the services have been started.
func (s *Sandbox) dress(ctx context.Context, spec *guestapi.Spec, setup bool) error {
	defer s.use()()
	if s.pool.config.Environment == nil {
		return nil
	}
	l, environment, err := s.readEnvironment(ctx)
	if err != nil {
		return err
	}
	if environment.Network != nil {
		// The command goes ahead without, since it may be what frees a full disk. The next one tries again.
		if err := l.sendNetwork(ctx, *environment.Network); err != nil && ctx.Err() == nil {
			s.pool.config.Log.WarnContext(ctx, "a sandbox did not take its network settings", "sandbox", s.id, "error", err)
		}
		environment.Variables = slices.Concat(networkVariables(l.guest), environment.Variables)
	}
	environment.dress(spec, setup)
	if setup || environment.Start == "" || l.started.Load() {
		return nil
	}
	return s.startAgain(ctx, l, environment)
}

// maskOnly hides the task's secrets in a command's output. Unlike dress, it starts no services.
func (s *Sandbox) maskOnly(ctx context.Context, spec *guestapi.Spec) error {
	if s.pool.config.Environment == nil {
		return nil
	}
	defer s.hold()()
	_, environment, err := s.readEnvironment(ctx)
	if err != nil {
		return err
	}
	environment.dress(spec, false)
	return nil
}

// readEnvironment makes the link, whose admission names the task.
func (s *Sandbox) readEnvironment(ctx context.Context) (*link, Environment, error) {
	l, err := s.connect(ctx)
	if err != nil {
		return nil, Environment{}, err
	}
	environment, err := s.pool.config.Environment(ctx, l.admission.Task)
	if err != nil {
		return nil, Environment{}, fmt.Errorf("read the task's environment: %w", err)
	}
	return l, environment, nil
}

func (e Environment) dress(spec *guestapi.Spec, setup bool) {
	spec.Env = append(spec.Env, e.Variables...)
	spec.Masked = true
	for _, secret := range e.Secrets {
		// One for the setup is not even sent to be masked: a sandbox that began from a snapshot must never hold it.
		if setup || !secret.SetupOnly {
			spec.Env, spec.Mask = append(spec.Env, secret.Name+"="+secret.Value), append(spec.Mask, secret.Value)
		}
	}
}

// environment keeps programs from waiting for a person, and sends git to the
// gateway. Git's settings come as variables so that no file has to hold them.
func environment(guest guestapi.Welcome, redirects map[string]string) []string {
	env := []string{
		"FOUNDRY_RUNTIME_DIR=" + guest.RuntimeDir,
		"BASH_ENV=", "TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
	}
	// On a host there are none, and a person's own settings stay in force.
	if len(redirects) > 0 {
		env = append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(redirects)))
	}
	// The order is fixed, since an MCP server is restarted when its environment changes.
	for i, prefix := range slices.Sorted(maps.Keys(redirects)) {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=url.http://%s/%s.insteadOf", i, guest.Gateway, strings.TrimPrefix(redirects[prefix], "/")),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, prefix))
	}
	return env
}
