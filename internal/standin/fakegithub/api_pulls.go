package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// GitHub's limits on a pull request, in characters.
const (
	maxTitleLength = 256
	maxBodyLength  = 65536
)

type pullJSON struct {
	Number  int      `json:"number"`
	State   string   `json:"state"`
	Title   string   `json:"title"`
	Body    *string  `json:"body"`
	HTMLURL string   `json:"html_url"`
	Head    sideJSON `json:"head"`
	Base    sideJSON `json:"base"`
}

type sideJSON struct {
	Label string         `json:"label"`
	Ref   string         `json:"ref"`
	Repo  repositoryJSON `json:"repo"`
}

func describePull(pull PullRequest, repository repositoryJSON) pullJSON {
	described := pullJSON{
		Number:  pull.Number,
		State:   pull.State,
		Title:   pull.Title,
		HTMLURL: fmt.Sprintf("%s/pull/%d", repository.HTMLURL, pull.Number),
		Head:    sideJSON{Label: repository.Owner.Login + ":" + pull.Head, Ref: pull.Head, Repo: repository},
		Base:    sideJSON{Label: repository.Owner.Login + ":" + pull.Base, Ref: pull.Base, Repo: repository},
	}
	if pull.Body != "" {
		described.Body = &pull.Body
	}
	if pull.Fork {
		described.Head.Repo = repositoryJSON{
			ID: repository.ID + firstID, Name: repository.Name + "-fork", FullName: repository.FullName + "-fork",
			Owner: repository.Owner, Fork: true,
		}
	}
	return described
}

func (r *Repository) listPulls(w http.ResponseWriter, request *http.Request) error {
	query, repository := request.URL.Query(), r.describe(request)
	state, base := cmp.Or(query.Get("state"), StateOpen), query.Get("base")
	owner, head, byHead := strings.Cut(query.Get("head"), ":") // GitHub ignores a head without an owner
	pulls := slices.DeleteFunc(r.PullRequests(), func(pull PullRequest) bool {
		return state != "all" && pull.State != state ||
			base != "" && pull.Base != base ||
			byHead && (pull.Head != head || !strings.EqualFold(owner, repository.Owner.Login))
	})
	if query.Get("direction") != "asc" {
		slices.Reverse(pulls)
	}
	page := []pullJSON{}
	for _, pull := range pageOf(w, request, pulls) {
		page = append(page, describePull(pull, repository))
	}
	writeJSON(w, http.StatusOK, page)
	return nil
}

func (r *Repository) getPull(w http.ResponseWriter, request *http.Request) error {
	pull, ok := r.pull(positive(request.PathValue("number"), 0))
	if !ok {
		return statusError(http.StatusNotFound)
	}
	writeJSON(w, http.StatusOK, describePull(pull, r.describe(request)))
	return nil
}

func (r *Repository) createPull(w http.ResponseWriter, request *http.Request) error {
	asked, err := readJSON[struct{ Title, Body, Head, Base string }](request)
	if err != nil {
		return err
	}
	repository := r.describe(request)
	head := strings.TrimPrefix(asked.Head, repository.Owner.Login+":")
	if err := cmp.Or(checkText(&asked.Title, &asked.Body), r.checkBranches(head, asked.Base)); err != nil {
		return err
	}
	pull, ok := r.openFirst(PullRequest{Title: asked.Title, Body: asked.Body, Head: head, Base: asked.Base})
	if !ok {
		return objection("A pull request already exists for %s:%s.", repository.Owner.Login, head)
	}
	writeJSON(w, http.StatusCreated, describePull(pull, repository))
	return nil
}

func (r *Repository) updatePull(w http.ResponseWriter, request *http.Request) error {
	asked, err := readJSON[struct{ Title, Body *string }](request)
	if err != nil {
		return err
	}
	if err := checkText(asked.Title, asked.Body); err != nil {
		return err
	}
	pull, err := r.changePull(positive(request.PathValue("number"), 0), func(pull *PullRequest) {
		pull.Title, pull.Body = *cmp.Or(asked.Title, &pull.Title), *cmp.Or(asked.Body, &pull.Body)
	})
	if err != nil {
		return statusError(http.StatusNotFound)
	}
	writeJSON(w, http.StatusOK, describePull(pull, r.describe(request)))
	return nil
}

// checkText checks a title and a body, each of which may be absent.
func checkText(title, body *string) error {
	switch {
	case title != nil && strings.TrimSpace(*title) == "":
		return invalidField("title", "missing_field")
	case title != nil && utf8.RuneCountInString(*title) > maxTitleLength:
		return objection("title is too long (maximum is %d characters)", maxTitleLength)
	case body != nil && utf8.RuneCountInString(*body) > maxBodyLength:
		return objection("body is too long (maximum is %d characters)", maxBodyLength)
	default:
		return nil
	}
}

func (r *Repository) checkBranches(head, base string) error {
	headTip, baseTip := r.Tip(head), r.Tip(base)
	switch {
	case baseTip == "":
		return invalidField("base", "invalid")
	case headTip == "":
		return invalidField("head", "invalid")
	}
	switch r.mergeBase(baseTip, headTip) {
	case "":
		return objection("The %s branch has no history in common with %s", head, base)
	case headTip:
		return objection("No commits between %s and %s", base, head)
	default:
		return nil
	}
}

func invalidField(field, code string) error {
	return newError(http.StatusUnprocessableEntity, "Validation Failed", fieldError{Resource: "PullRequest", Field: field, Code: code})
}

func objection(format string, args ...any) error {
	reason := fieldError{Resource: "PullRequest", Code: "custom", Message: fmt.Sprintf(format, args...)}
	return newError(http.StatusUnprocessableEntity, "Validation Failed", reason)
}
