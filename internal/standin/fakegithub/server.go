// Package fakegithub stands in for a GitHub Enterprise Server in tests and in
// the demo. It serves the REST routes that Foundry uses under /api/v3, git
// through the real "git http-backend", and a page for each pull request.
//
// Every repository is private, and one token opens them all. Commits are on
// disk and all else is in memory, so a new [Server] starts empty. A route that
// it lacks answers 404, and a failure of git answers 500 with git's words.
package fakegithub

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// The user that the token belongs to.
const (
	UserID    = 1001
	UserLogin = "robin"
	UserName  = "Robin Example"
)

// firstID is beyond 32 bits, as GitHub's ids can be.
const firstID = 1 << 33

// Server is the stand-in. It is safe for concurrent use.
type Server struct {
	dir   string
	token string
	git   gitProgram
	api   http.Handler
	site  http.Handler

	apiGate, gitGate gate

	// mu guards what follows, and the mutable fields of every repository.
	mu           sync.Mutex
	lastID       int64
	owners       map[string]account     // by login in lower case
	repositories map[string]*Repository // by present and former names in lower case
	requests     []Request
	failure      int
}

// Request is a request that the server has received.
type Request struct {
	Method string
	Path   string
}

// New returns a server with no repositories. It keeps them under dir, and accepts the one token.
func New(dir, token string) *Server {
	s := &Server{
		dir:          dir,
		token:        token,
		git:          findGit(),
		lastID:       firstID,
		owners:       map[string]account{},
		repositories: map[string]*Repository{},
	}
	s.api, s.site = s.apiRoutes(), s.siteRoutes()
	return s
}

// ServeHTTP answers as GitHub does, with links to the host that was asked.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, Request{Method: r.Method, Path: r.URL.Path})
	s.mu.Unlock()

	// CGI takes no chunked body, and a stalled request notices that its client
	// has left only once its body is read.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r = r.Clone(r.Context())
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil

	if strings.HasPrefix(r.URL.Path, apiPrefix+"/") {
		s.serveAPI(w, r)
		return
	}
	s.site.ServeHTTP(w, r)
}

func (s *Server) siteRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{owner}/{name}/info/refs", s.serveGit)
	mux.HandleFunc("POST /{owner}/{name}/git-upload-pack", s.serveGit)
	mux.HandleFunc("POST /{owner}/{name}/git-receive-pack", s.serveGit)
	mux.HandleFunc("GET /{owner}/{name}/pull/{number}", s.servePullRequestPage)
	return mux
}

// Requests returns every request so far, stalled ones too, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// authenticates reports whether a request has the token, in any form that GitHub takes.
func (s *Server) authenticates(r *http.Request) bool {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch strings.ToLower(scheme) {
	case "bearer", "token":
		return credential == s.token
	case "basic":
		pair, err := base64.StdEncoding.DecodeString(credential)
		_, password, _ := strings.Cut(string(pair), ":")
		return err == nil && password == s.token
	default:
		return false
	}
}

// origin returns the scheme and host that a request was sent to.
func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
