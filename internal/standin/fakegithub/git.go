package fakegithub

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// gitTimeout bounds a local git command. Nothing else ends one, so that no write stops halfway.
const gitTimeout = time.Minute

// gitProgram runs git apart from the settings of the machine and its user.
type gitProgram struct {
	path string
	env  []string
	// missing says why there is no path.
	missing error
}

func findGit() gitProgram {
	path, err := exec.LookPath("git")
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	return gitProgram{path: path, env: env, missing: err}
}

// run runs git on the repository in dir, and returns its output.
func (g gitProgram) run(dir, stdin string, args ...string) (string, error) {
	if g.missing != nil {
		return "", fmt.Errorf("the GitHub stand-in needs git: %w", g.missing)
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, g.path, append([]string{"--git-dir=."}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, g.env, strings.NewReader(stdin), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), nil
}
