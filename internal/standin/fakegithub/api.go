package fakegithub

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const (
	apiPrefix        = "/api/v3"
	documentationURL = "https://docs.github.com/rest"
)

// A repositoryRoute answers a request under a repository. An [*apiError] is sent as it is.
type repositoryRoute func(*Repository, http.ResponseWriter, *http.Request) error

func (s *Server) apiRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { writeError(w, statusError(http.StatusNotFound)) })
	mux.HandleFunc("GET "+apiPrefix+"/user", getUser)
	handle := func(method, path string, route repositoryRoute) {
		mux.Handle(method+" "+apiPrefix+"/repos/{owner}/{name}"+path, s.byName(route))
		mux.Handle(method+" "+apiPrefix+"/repositories/{id}"+path, s.byID(route))
	}
	handle(http.MethodGet, "", (*Repository).getRepository)
	handle(http.MethodGet, "/branches", (*Repository).listBranches)
	handle(http.MethodGet, "/git/ref/heads/{branch...}", (*Repository).getBranchRef)
	handle(http.MethodGet, "/compare/{range}", (*Repository).compare)
	handle(http.MethodGet, "/contents/{path...}", (*Repository).getContents)
	handle(http.MethodGet, "/pulls", (*Repository).listPulls)
	handle(http.MethodPost, "/pulls", (*Repository).createPull)
	handle(http.MethodGet, "/pulls/{number}", (*Repository).getPull)
	handle(http.MethodPatch, "/pulls/{number}", (*Repository).updatePull)
	return mux
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	if !s.apiGate.pass(r.Context()) {
		return
	}
	switch status := s.stagedFailure(); {
	case status != 0:
		writeError(w, statusError(status))
	case !s.authenticates(r):
		writeError(w, statusError(http.StatusUnauthorized))
	default:
		s.api.ServeHTTP(w, r)
	}
}

// byName redirects a former name to the repository's id. It does so with 301
// for writes too, which is the status that a client most easily gets wrong.
func (s *Server) byName(route repositoryRoute) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		owner, name := r.PathValue("owner"), r.PathValue("name")
		repository := s.named(owner, name)
		if repository == nil || strings.EqualFold(repository.FullName(), owner+"/"+name) {
			serveRoute(route, repository, w, r)
			return
		}
		rest := strings.TrimPrefix(r.URL.RequestURI(), apiPrefix+"/repos/"+owner+"/"+name)
		w.Header().Set("Location", fmt.Sprintf("%s%s/repositories/%d%s", origin(r), apiPrefix, repository.id, rest))
		writeError(w, statusError(http.StatusMovedPermanently))
	}
}

func (s *Server) byID(route repositoryRoute) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
		serveRoute(route, s.numbered(id), w, r)
	}
}

func serveRoute(route repositoryRoute, repository *Repository, w http.ResponseWriter, r *http.Request) {
	if repository == nil {
		writeError(w, statusError(http.StatusNotFound))
	} else if err := route(repository, w, r); err != nil {
		writeError(w, err)
	}
}

func getUser(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, struct {
		account
		Name string `json:"name"`
	}{account{ID: UserID, Login: UserLogin, Type: "User"}, UserName})
}

// apiError is the body of GitHub's errors.
type apiError struct {
	Message          string       `json:"message"`
	Errors           []fieldError `json:"errors,omitempty"`
	DocumentationURL string       `json:"documentation_url"`
	Status           int          `json:"status,string"`
}

type fieldError struct {
	Resource string `json:"resource"`
	Field    string `json:"field,omitempty"`
	Code     string `json:"code"`
	Message  string `json:"message,omitempty"`
}

func (e *apiError) Error() string { return e.Message }

func newError(status int, message string, reasons ...fieldError) *apiError {
	return &apiError{Message: message, Errors: reasons, DocumentationURL: documentationURL, Status: status}
}

// statusError returns the error that GitHub most often sends with a status.
func statusError(status int) *apiError {
	switch status {
	case http.StatusUnauthorized:
		return newError(status, "Bad credentials")
	case http.StatusForbidden:
		return newError(status, "Resource not accessible by personal access token")
	case http.StatusTooManyRequests:
		return newError(status, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
	default:
		return newError(status, http.StatusText(status))
	}
}

func writeError(w http.ResponseWriter, err error) {
	answer, ok := errors.AsType[*apiError](err)
	if !ok {
		answer = newError(http.StatusInternalServerError, err.Error())
	}
	if answer.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "60")
	}
	writeJSON(w, answer.Status, answer)
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	encoded, err := json.Marshal(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(encoded)
}

func readJSON[T any](r *http.Request) (T, error) {
	var body T
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return body, newError(http.StatusBadRequest, "Problems parsing JSON")
	}
	return body, nil
}
