// Package gitfolder asks git about the folder in which a person runs the CLI. It only reads.
// Since git answers, worktrees, includes and insteadOf work as they do for git.
package gitfolder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// Folder is a place in which to run git.
type Folder struct {
	// Dir is empty for the current folder.
	Dir     string
	Environ []string
}

func (f Folder) git(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env = f.Dir, append(slices.Clip(f.Environ), "LC_ALL=C")
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said, _, _ := strings.Cut(strings.TrimPrefix(string(exit.Stderr), "fatal: "), "\n")
		if strings.HasPrefix(said, "not a git repository") {
			return "", errors.New("this folder is in no git repository")
		}
		return "", fmt.Errorf("git cannot read this folder: %s", cmp.Or(said, exit.String()))
	} else if err != nil {
		return "", fmt.Errorf("git cannot be asked about this folder: %w", err)
	}
	return strings.TrimSpace(string(output)), nil
}

// Branch returns the branch that is checked out.
func (f Folder) Branch(ctx context.Context) (string, error) {
	branch, err := f.git(ctx, "branch", "--show-current")
	if err == nil && branch == "" {
		err = errors.New("this folder has no branch checked out")
	}
	return branch, err
}

// preferred are the names of remotes that come first, in the order that gh gives them.
var preferred = []string{"upstream", "github", "origin"}

// Remotes returns those that fetch an OWNER/NAME from a host, the preferred ones first.
func (f Folder) Remotes(ctx context.Context) ([]Remote, error) {
	listed, err := f.git(ctx, "remote", "--verbose")
	var remotes []Remote
	for line := range strings.Lines(listed) {
		if words := strings.Fields(line); len(words) >= 3 && words[2] == "(fetch)" {
			if remote, ok := parseRemote(words[0], words[1]); ok {
				remotes = append(remotes, remote)
			}
		}
	}
	slices.SortStableFunc(remotes, func(a, b Remote) int { return cmp.Compare(a.rank(), b.rank()) })
	return remotes, err
}

// Remote is where a folder fetches from. It has none of the credentials that its URL may hold.
type Remote struct {
	Name string
	// FullName is OWNER/NAME.
	FullName string
	site     url.URL
}

var (
	// scpLike is git's short form for SSH: [USER@]HOST:PATH.
	scpLike      = regexp.MustCompile(`^(?:[^@/]+@)?([^:/]+):/?([^/].*)$`)
	ownerAndName = regexp.MustCompile(`^/([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
)

func parseRemote(name, address string) (Remote, bool) {
	parsed, err := url.Parse(scpLike.ReplaceAllString(address, "ssh://$1/$2"))
	if err != nil || parsed.Host == "" {
		return Remote{}, false
	}
	path := ownerAndName.FindStringSubmatch(parsed.Path)
	if path == nil {
		return Remote{}, false
	}
	return Remote{Name: name, FullName: path[1], site: url.URL{Scheme: parsed.Scheme, Host: strings.ToLower(parsed.Host)}}, true
}

func (r Remote) rank() int {
	if i := slices.Index(preferred, r.Name); i >= 0 {
		return i
	}
	return len(preferred)
}

// Preferred reports whether the remote's name makes it the one to take among several.
func (r Remote) Preferred() bool { return r.rank() < len(preferred) }

// alias finds the names that people give to a host in their SSH settings, such as work or github.com-work.
var alias = regexp.MustCompile(`^[^.]+$|\.[a-z]+[-_][^.]*$`)

// aliased reports whether only the person's SSH settings know the host.
func (r Remote) aliased() bool {
	return strings.Contains(r.site.Scheme, "ssh") && alias.MatchString(r.site.Hostname())
}

// Address names the repository in a form that the server reads.
func (r Remote) Address() string {
	if r.aliased() {
		return r.FullName
	}
	return r.site.String() + "/" + r.FullName
}

// Is reports whether this is the repository that has its page at a URL. An SSH alias passes for any host.
func (r Remote) Is(page string) bool {
	other, ok := parseRemote("", page)
	host, its := r.site.Hostname(), other.site.Hostname()
	return ok && strings.EqualFold(r.FullName, other.FullName) && (r.aliased() || host == its || host == "ssh."+its || host == "www."+its)
}
