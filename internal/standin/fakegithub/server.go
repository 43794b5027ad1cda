// Package fakegithub stands in for a GitHub Enterprise Server in tests and in
// the demo. It serves the REST routes that Foundry uses under /api/v3, with
// ETags and quotas; git, through the real "git http-backend"; Git LFS; a page for
// each pull request; and those that create the App, install it and sign a user in. The methods of [Server], [Repository] and [Installation]
// do what people and other programs do on GitHub.
//
// Every repository starts private. One personal token opens them all, and the
// tokens of one App open what its installations allow.
//
// Every change records the webhook deliveries that GitHub would send for it,
// before the method returns or the request is answered. The server sends none:
// a test takes them, and may then delay, repeat, reorder or lose them.
//
// Commits are on disk and all else is in memory, so a new [Server] starts
// empty. A route that it lacks answers 404, and a failure of git answers 500
// with git's words. It keeps no goroutine, and the routes of the App run no
// git, so they can be called inside a [testing/synctest] bubble.
package fakegithub

import (
	"bytes"
	"cmp"
	"crypto/rsa"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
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

	user, teammate, bot *account

	apiGate, gitGate gate

	// mu guards what follows, and the mutable fields of all that it leads to.
	// It is never held while git runs or while a client is written to.
	mu               sync.Mutex
	lastID           int64
	clockShift       time.Duration
	accounts         map[string]*account // by login in lower case
	accountsByID     map[int64]*account
	repositories     map[string]*Repository // by present and former names in lower case
	repositoriesByID map[int64]*Repository

	appKey        *rsa.PublicKey  // nil until there is an App
	installations []*Installation // those not deleted, oldest first
	tokens        []*installationToken
	tokensByValue map[string]*installationToken
	tokenLifetime time.Duration
	tokenDelay    int
	lfsGrants     map[string]lfsGrant // by signature

	manifest *manifest // nil unless the App was made from one
	hook     *hook     // nil unless the App has a webhook
	people   people

	firstQuota quota // what a caller starts with
	quotas     map[quotaHolder]*quota

	requests      []Request
	lastOrigin    string // for the links in deliveries
	deliveries    []Delivery
	changed       chan struct{} // nil unless somebody waits
	failure       int
	gitFailure    int
	routeFailures map[string]int // by the end of a path
}

// New returns a server with no repositories. It keeps them under dir, and accepts the one personal token.
func New(dir, token string) *Server {
	s := &Server{
		dir:              dir,
		token:            token,
		git:              findGit(),
		lastID:           firstID,
		accounts:         map[string]*account{},
		accountsByID:     map[int64]*account{},
		repositories:     map[string]*Repository{},
		repositoriesByID: map[int64]*Repository{},
		tokensByValue:    map[string]*installationToken{},
		tokenLifetime:    time.Hour,
		lfsGrants:        map[string]lfsGrant{},
		people:           people{codes: map[string]authorization{}, lifetime: 8 * time.Hour},
		firstQuota:       quota{limit: defaultQuota},
		quotas:           map[quotaHolder]*quota{},
		lastOrigin:       "https://github.invalid",
		routeFailures:    map[string]int{},
	}
	s.user = s.addAccountLocked(UserID, UserLogin, kindUser)
	s.user.name = UserName
	s.teammate = s.addAccountLocked(teammateID, TeammateLogin, kindUser)
	s.bot = s.addAccountLocked(BotID, BotLogin, kindBot)
	s.api, s.site = s.apiRoutes(), s.siteRoutes()
	return s
}

// ServeHTTP answers as GitHub does, with links to the host that was asked.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller := s.identify(r)
	w = s.logRequest(w, r, caller)

	// CGI takes no chunked body, and a stalled request notices that its client
	// has left only once its body is read. A request that comes straight from a
	// client, with no network between, may have no body at all.
	body, err := io.ReadAll(cmp.Or[io.Reader](r.Body, http.NoBody))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r = r.Clone(withCaller(r.Context(), caller))
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil

	if strings.HasPrefix(r.URL.Path, apiPrefix+"/") || r.URL.Path == graphQLPath {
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
	mux.HandleFunc("POST /{owner}/{name}/info/lfs/objects/batch", s.serveLFSBatch)
	mux.HandleFunc("GET "+logStoragePath, s.serveLog)
	mux.HandleFunc("/lfs-storage", s.serveLFSStorage)
	mux.HandleFunc("GET /{owner}/{name}/pull/{number}", s.servePullRequestPage)
	mux.HandleFunc("GET /login/oauth/authorize", s.serveAuthorize)
	mux.HandleFunc("POST /login/oauth/authorize", s.serveAuthorize)
	mux.HandleFunc("POST /login/oauth/access_token", s.serveAccessToken)
	mux.HandleFunc("POST /settings/apps/new", s.serveNewApp)
	mux.HandleFunc("POST /organizations/{login}/settings/apps/new", s.serveNewApp)
	mux.HandleFunc("GET /github-apps/"+AppSlug+"/installations/new", s.serveInstall)
	mux.HandleFunc("POST /github-apps/"+AppSlug+"/installations/new", s.serveInstall)
	return mux
}

// Advance moves on the clock that dates changes, as in updated_at and started_at.
// Tokens, quotas and the Date header stay with [time.Now].
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clockShift += d
}

func (s *Server) nowLocked() time.Time { return wholeSeconds(time.Now().Add(s.clockShift)) }

// wholeSeconds returns a time as GitHub writes it.
func wholeSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

func (s *Server) nextIDLocked() int64 {
	s.lastID++
	return s.lastID
}

// origin returns the scheme and host that a request was sent to.
func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
