package fakegithub

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// pathQuoter escapes a path for the quoted form of git fast-import.
var pathQuoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Commit adds or replaces files on a branch, as a teammate's push does, and
// returns the new commit. A new branch starts from the default one.
func (r *Repository) Commit(branch string, files map[string]string) (sha string, err error) {
	ref := "refs/heads/" + branch
	if _, err := r.git("check-ref-format", ref); err != nil {
		return "", fmt.Errorf("commit to %q: %w", branch, err)
	}
	var script strings.Builder
	message := "Update " + branch + "\n"
	fmt.Fprintf(&script, "commit %s\nmark :1\ncommitter Teammate <teammate@example.com> now\ndata %d\n%s", ref, len(message), message)
	if parent := cmp.Or(r.Tip(branch), r.Tip(r.defaultBranch)); parent != "" {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&script, "M 100644 inline \"%s\"\ndata %d\n%s\n", pathQuoter.Replace(path), len(files[path]), files[path])
	}
	script.WriteString("\nget-mark :1\n")
	output, err := r.server.git.run(r.dir, script.String(), "fast-import", "--quiet", "--date-format=now")
	if err != nil {
		return "", fmt.Errorf("commit to %q: %w", branch, err)
	}
	return strings.TrimSpace(output), nil
}

// Tip returns the commit of a branch, or "" if there is no such branch.
func (r *Repository) Tip(branch string) string {
	output, _ := r.git("show-ref", "--verify", "--hash", "refs/heads/"+branch)
	return strings.TrimSpace(output)
}

// ReadFile returns a file's content at a branch or commit, and whether it is there.
func (r *Repository) ReadFile(revision, path string) (string, bool) {
	content, err := r.git("cat-file", "blob", "--end-of-options", revision+":"+path)
	return content, err == nil
}

type branch struct{ name, sha string }

// branches returns every branch, in order of name.
func (r *Repository) branches() ([]branch, error) {
	output, err := r.git("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return nil, err
	}
	var branches []branch
	for line := range strings.Lines(output) {
		sha, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		branches = append(branches, branch{name: name, sha: sha})
	}
	return branches, nil
}

// resolve returns the id of the object that a revision names, or "".
func (r *Repository) resolve(revision string) string {
	output, _ := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	return strings.TrimSpace(output)
}

// mergeBase returns the best common ancestor of two commits, or "".
func (r *Repository) mergeBase(a, b string) string {
	output, _ := r.git("merge-base", a, b)
	return strings.TrimSpace(output)
}

func (r *Repository) git(args ...string) (string, error) { return r.server.git.run(r.dir, "", args...) }
