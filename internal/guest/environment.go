package guest

import (
	"os"
	"slices"
)

// inherited is all that a command gets of the guest's environment, to which a provider may have added anything.
var inherited = []string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "TZ", "TMPDIR"}

// environment returns the variables of a program that starts in dir. BASH_ENV comes
// last, so that no setting makes every Bash, Foundry's own too, read a file first.
func environment(dir string, added []string) []string {
	return slices.Concat([]string{"PWD=" + dir}, variables(inherited), added, []string{"BASH_ENV="})
}

// variables returns those of the guest's own that have these names.
func variables(names []string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (c Config) environment(added []string) []string {
	if c.Host {
		return append(os.Environ(), environment(c.Checkout, added)...)
	}
	return environment(c.Checkout, append(variables(c.Inherit), added...))
}
