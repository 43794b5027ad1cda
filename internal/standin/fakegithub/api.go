package fakegithub

import (
	"cmp"
	"net/http"
	"regexp"
)

const apiPrefix = "/api/v3"

// publicRoutes need no credential.
var publicRoutes = regexp.MustCompile(`^` + apiPrefix + `/(users/[^/]+|app-manifests/[^/]+/conversions)$`)

// A route answers a REST request. An [*apiError] is sent as it is. It may
// write while it holds the server's mutex, because its reply is held back.
type route func(http.ResponseWriter, *http.Request) error

// A repositoryRoute is a [route] under a repository that the caller can see.
type repositoryRoute func(*Repository, http.ResponseWriter, *http.Request) error

func (f route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := f(w, r); err != nil {
		writeError(w, err)
	}
}

func (s *Server) apiRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { writeError(w, statusError(http.StatusNotFound)) })
	handle := func(method, path string, serve route) { mux.Handle(method+" "+apiPrefix+path, serve) }
	mux.Handle("POST "+graphQLPath, forTokens(readMetadata, s.serveGraphQL))
	handle(http.MethodGet, "/user", forUser(s.getUser))
	handle(http.MethodGet, "/user/repos", forUser(s.listOwnRepositories))
	handle(http.MethodGet, "/user/{id}", forTokens(readMetadata, s.getAccountByID))
	handle(http.MethodGet, "/users/{login}", forTokens(readMetadata, s.getAccount))
	handle(http.MethodGet, "/users/{login}/repos", forTokens(readMetadata, s.listPublicRepositories))
	handle(http.MethodGet, "/orgs/{login}/repos", forTokens(readMetadata, s.listOrganizationRepositories))
	handle(http.MethodGet, "/orgs/{login}/members", forTokens(readMembers, s.listMembers))
	handle(http.MethodGet, "/installation/repositories", forTokens(readMetadata, s.listInstallationRepositories))
	handle(http.MethodGet, "/app", forApp(s.getApp))
	handle(http.MethodGet, "/app/hook/config", s.ofHook((*hook).getConfig))
	handle(http.MethodPatch, "/app/hook/config", s.ofHook((*hook).updateConfig))
	handle(http.MethodGet, "/app/hook/deliveries", s.ofHook((*hook).listAttempts))
	handle(http.MethodPost, "/app-manifests/{code}/conversions", s.convertManifest)
	handle(http.MethodGet, "/app/installations", forApp(s.listInstallations))
	handle(http.MethodGet, "/app/installations/{id}", forApp(s.getInstallation))
	handle(http.MethodPost, "/app/installations/{id}/access_tokens", forApp(s.createToken))
	handle(http.MethodGet, "/repos/{owner}/{name}/installation", forApp(s.byName(readMetadata, (*Repository).getInstallation)))
	handle(http.MethodGet, "/repositories/{id}/installation", forApp(s.byID(readMetadata, (*Repository).getInstallation)))

	// The permission is checked after the look-up, so that a hidden repository answers 404.
	under := func(method, path string, needed permission, serve repositoryRoute) {
		handle(method, "/repos/{owner}/{name}"+path, forTokens(readMetadata, s.byName(needed, serve)))
		handle(method, "/repositories/{id}"+path, forTokens(readMetadata, s.byID(needed, serve)))
	}
	under(http.MethodGet, "", readMetadata, (*Repository).getRepository)
	under(http.MethodGet, "/collaborators", readMetadata, (*Repository).listCollaborators)
	issueRoutes(under)
	under(http.MethodGet, "/branches", readContents, (*Repository).listBranches)
	under(http.MethodGet, "/git/ref/heads/{branch...}", readContents, (*Repository).getBranchRef)
	under(http.MethodGet, "/compare/{range}", readContents, (*Repository).compare)
	under(http.MethodGet, "/contents/{path...}", readContents, (*Repository).getContents)
	under(http.MethodGet, "/commits/{ref}/check-runs", readChecks, (*Repository).listCheckRuns)
	under(http.MethodGet, "/check-runs/{run}", readChecks, (*Repository).getCheckRun)
	under(http.MethodGet, "/check-runs/{run}/annotations", readChecks, (*Repository).listAnnotations)
	under(http.MethodGet, "/actions/jobs/{run}/logs", readActions, (*Repository).redirectToLog)
	under(http.MethodGet, "/commits/{ref}/status", readStatuses, (*Repository).getCombinedStatus)
	under(http.MethodGet, "/pulls", readPulls, (*Repository).listPulls)
	under(http.MethodPost, "/pulls", writePulls, (*Repository).createPull)
	under(http.MethodGet, "/pulls/{number}", readPulls, (*Repository).getPull)
	under(http.MethodPut, "/pulls/{number}/merge", writeContents, (*Repository).mergePull)
	under(http.MethodPatch, "/pulls/{number}", writePulls, (*Repository).updatePull)
	under(http.MethodGet, "/pulls/{number}/reviews", readPulls, (*Repository).listReviews)
	return mux
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	if !s.apiGate.pass(r.Context()) {
		return
	}
	reply := hold(w)
	if refusal := s.admitAPI(r); refusal != nil {
		writeError(reply, refusal)
	} else {
		s.api.ServeHTTP(reply, r)
	}
	reply.tag(r)
	if caller := callerOf(r); caller.kind != "" && reply.status != http.StatusUnauthorized {
		s.charge(caller, reply)
	}
	reply.send()
}

// admitAPI returns why a request reaches no route, or nil.
func (s *Server) admitAPI(r *http.Request) *apiError {
	caller := callerOf(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if status := cmp.Or(s.failure, s.routeFailureLocked(r.URL.Path)); status != 0 {
		return statusError(status)
	}
	if r.Header.Get("Authorization") == "" && publicRoutes.MatchString(r.URL.Path) {
		return nil
	}
	if refusal := caller.refusalLocked(); refusal != nil {
		return refusal
	}
	if caller.delayedLocked() {
		return statusError(http.StatusNotFound)
	}
	return s.quotaRefusalLocked(caller)
}
