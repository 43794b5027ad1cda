package fakegithub

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// preReceiveHook turns a push down in the words of a ruleset.
const preReceiveHook = `#!/bin/sh
[ -n "$REJECTION" ] || exit 0
while read -r old new ref; do
	printf 'error: GH013: Repository rule violations found for %s.\n' "$ref"
done
printf '\n- %s\n\n' "$REJECTION"
exit 1
`

// RejectPushes makes every push fail with the reason, as a ruleset does. An
// empty reason lifts that. [Repository.Commit] is never rejected.
func (r *Repository) RejectPushes(reason string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.rejection = reason
}

func (r *Repository) installHook() error {
	hooks := filepath.Join(r.dir, "hooks")
	if err := os.Mkdir(hooks, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte(preReceiveHook), 0o700)
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	if !s.gitGate.pass(r.Context()) {
		return
	}
	owner, name := r.PathValue("owner"), r.PathValue("name")
	repository := s.named(owner, strings.TrimSuffix(name, ".git"))
	switch status := s.stagedFailure(); {
	case status != 0:
		refuseGit(w, r, status)
	case !s.authenticates(r):
		refuseGit(w, r, http.StatusUnauthorized)
	case repository == nil:
		refuseGit(w, r, http.StatusNotFound)
	default:
		repository.backend(r, "/"+owner+"/"+name).ServeHTTP(w, r)
	}
}

// backend returns git's own server for a request to the repository at root.
func (r *Repository) backend(request *http.Request, root string) http.Handler {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return &cgi.Handler{
		Path: r.server.git.path,
		Args: []string{
			"-c", "uploadpack.allowFilter=true",
			"-c", "uploadpack.allowAnySHA1InWant=true",
			"-c", "receive.autogc=false",
			"http-backend",
		},
		Root: root,
		Dir:  r.dir,
		Env: append(slices.Clone(r.server.git.env),
			"GIT_PROJECT_ROOT="+r.dir,
			"GIT_HTTP_EXPORT_ALL=1",
			"GIT_PROTOCOL="+request.Header.Get("Git-Protocol"),
			"REMOTE_USER="+UserLogin,
			"REJECTION="+r.rejection,
			"LD_LIBRARY_PATH=", // which package cgi would pass on
		),
		// Git tells its client of a failure, and a client that leaves is none.
		Stderr: io.Discard,
		Logger: log.New(io.Discard, "", 0),
	}
}

func refuseGit(w http.ResponseWriter, r *http.Request, status int) {
	words := http.StatusText(status)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		words = "Invalid username or token. Password authentication is not supported for Git operations."
	case http.StatusForbidden:
		words = fmt.Sprintf("Permission to %s/%s denied to %s.", r.PathValue("owner"), r.PathValue("name"), UserLogin)
	case http.StatusNotFound:
		words = "Repository not found."
	}
	http.Error(w, words, status)
}
