package fakegithub_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

const token = "dummy-token"

func newServer(t *testing.T) (*fakegithub.Server, *fakegithub.Repository) {
	t.Helper()
	server := fakegithub.New(t.TempDir(), token)
	repository, err := server.CreateRepository("acme/api", "trunk", map[string]string{"README.md": "# API\n"})
	check.NoError(t, err)
	return server, repository
}

func get(ctx context.Context, server http.Handler, path, credential string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, http.MethodGet, "http://github.test"+path, nil)
	if credential != "" {
		request.Header.Set("Authorization", "Bearer "+credential)
	}
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, request)
	return answer
}

func TestAccess(t *testing.T) {
	server, _ := newServer(t)
	const refs = "/info/refs?service=git-upload-pack"
	for _, test := range []struct {
		path, credential string
		status           int
		text             string
	}{
		{"/api/v3/repos/ACME/Api", token, 200, `"html_url":"http://github.test/acme/api"`},
		{"/api/v3/repos/acme/api", "wrong", 401, `"message":"Bad credentials"`},
		{"/api/v3/repos/acme/nope", token, 404, `"status":"404"`},
		{"/api/v3/repos/acme/api/unknown", token, 404, `"message":"Not Found"`},
		{"/api/v3/repos/acme/api/pulls/1", token, 404, `"message":"Not Found"`},
		{"/ACME/api" + refs, token, 200, "refs/heads/trunk"},
		{"/acme/api.git" + refs, "", 401, "Invalid username or token"},
		{"/acme/nope.git" + refs, token, 404, "Repository not found"},
		{"/acme/api/pull/1", "", 404, ""},
	} {
		got := get(t.Context(), server, test.path, test.credential)
		if got.Code != test.status || !strings.Contains(got.Body.String(), test.text) {
			t.Errorf("%s: got %d %s, want %d with %s", test.path, got.Code, got.Body, test.status, test.text)
		}
	}
}

func TestAListLinksToItsOtherPages(t *testing.T) {
	server, repository := newServer(t)
	for range 5 {
		repository.OpenPullRequest(fakegithub.PullRequest{Title: "Fix", Head: "fix", Base: "trunk"})
	}
	got := get(t.Context(), server, "/api/v3/repos/acme/api/pulls?per_page=2&page=2", token)
	link := func(page, relation string) string {
		return "<http://github.test/api/v3/repos/acme/api/pulls?page=" + page + `&per_page=2>; rel="` + relation + `"`
	}
	want := []string{link("1", "prev"), link("1", "first"), link("3", "next"), link("3", "last")}
	if diff := cmp.Diff(want, strings.Split(got.Header().Get("Link"), ", ")); diff != "" {
		t.Error(diff)
	}
	if beyond := get(t.Context(), server, "/api/v3/repos/acme/api/pulls?page=9", token); beyond.Body.String() != "[]" {
		t.Errorf("a page beyond the last is %s", beyond.Body)
	}
}

func TestAPullRequestsPageIsPublicLabelledAndEscaped(t *testing.T) {
	server, repository := newServer(t)
	number := repository.OpenPullRequest(fakegithub.PullRequest{Head: "<script>", Base: "trunk"})
	check.NoError(t, repository.EditPullRequest(number, "<script>title", "<script>body"))
	page := get(t.Context(), server, "/acme/api/pull/1", "").Body.String()
	for _, want := range []string{"stand-in", "&lt;script&gt;title", "&lt;script&gt;body"} {
		if !strings.Contains(page, want) || strings.Contains(page, "<script>") {
			t.Fatalf("want %q and no script in:\n%s", want, page)
		}
	}
}

func TestAStallHoldsRequestsUntilItsLastRelease(t *testing.T) {
	for path, stall := range map[string]func(*fakegithub.Server) func(){
		"/api/v3/user":            (*fakegithub.Server).StallAPI,
		"/acme/api.git/info/refs": (*fakegithub.Server).StallGit,
	} {
		synctest.Test(t, func(t *testing.T) {
			server := fakegithub.New(t.TempDir(), token)
			releaseFirst, releaseSecond := stall(server), stall(server)
			statuses := make(chan int, 1)
			go func() { statuses <- get(t.Context(), server, path, "").Code }()

			releaseFirst()
			releaseFirst()
			synctest.Wait()
			if len(statuses) != 0 {
				t.Errorf("%s was answered during a stall", path)
			}
			if diff := cmp.Diff([]fakegithub.Request{{Method: http.MethodGet, Path: path}}, server.Requests()); diff != "" {
				t.Error(diff)
			}
			releaseSecond()
			if status := <-statuses; status != http.StatusUnauthorized {
				t.Errorf("after the stall %s got %d", path, status)
			}
		})
	}
}
