package fakegithub

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strings"
)

// maxInlineBytes is the size above which GitHub leaves a file's content out of its JSON.
const maxInlineBytes = 1 << 20

type repositoryJSON struct {
	ID            int64   `json:"id"`
	Name          string  `json:"name"`
	FullName      string  `json:"full_name"`
	Owner         account `json:"owner"`
	Private       bool    `json:"private"`
	Fork          bool    `json:"fork"`
	Archived      bool    `json:"archived"`
	DefaultBranch string  `json:"default_branch"`
	HTMLURL       string  `json:"html_url"`
	CloneURL      string  `json:"clone_url"`
	// CustomProperties always has a multi-select value, on which go-github's own type fails.
	CustomProperties map[string][]string `json:"custom_properties"`
}

func (r *Repository) describe(request *http.Request) repositoryJSON {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	page := origin(request) + "/" + r.fullNameLocked()
	return repositoryJSON{
		ID:               r.id,
		Name:             r.name,
		FullName:         r.fullNameLocked(),
		Owner:            r.owner,
		Private:          true,
		DefaultBranch:    r.defaultBranch,
		HTMLURL:          page,
		CloneURL:         page + ".git",
		CustomProperties: map[string][]string{"teams": {"platform", "web"}},
	}
}

func (r *Repository) getRepository(w http.ResponseWriter, request *http.Request) error {
	writeJSON(w, http.StatusOK, r.describe(request))
	return nil
}

type objectJSON struct {
	Type string `json:"type,omitempty"`
	SHA  string `json:"sha"`
}

func (r *Repository) listBranches(w http.ResponseWriter, request *http.Request) error {
	type branchJSON struct {
		Name      string     `json:"name"`
		Commit    objectJSON `json:"commit"`
		Protected bool       `json:"protected"`
	}
	branches, err := r.branches()
	if err != nil {
		return err
	}
	page := []branchJSON{}
	for _, branch := range pageOf(w, request, branches) {
		page = append(page, branchJSON{Name: branch.name, Commit: objectJSON{SHA: branch.sha}})
	}
	writeJSON(w, http.StatusOK, page)
	return nil
}

func (r *Repository) getBranchRef(w http.ResponseWriter, request *http.Request) error {
	type refJSON struct {
		Ref    string     `json:"ref"`
		Object objectJSON `json:"object"`
	}
	name := request.PathValue("branch")
	sha := r.Tip(name)
	switch {
	case sha != "":
		writeJSON(w, http.StatusOK, refJSON{Ref: "refs/heads/" + name, Object: objectJSON{Type: "commit", SHA: sha}})
		return nil
	case r.isEmpty():
		return newError(http.StatusConflict, "Git Repository is empty.")
	default:
		return statusError(http.StatusNotFound)
	}
}

func (r *Repository) compare(w http.ResponseWriter, request *http.Request) error {
	base, head, _ := strings.Cut(request.PathValue("range"), "...")
	base, head = r.resolve(base+"^{commit}"), r.resolve(head+"^{commit}")
	var comparison struct {
		Status string `json:"status"`
	}
	switch common := r.mergeBase(base, head); {
	case common == "":
		return statusError(http.StatusNotFound)
	case base == head:
		comparison.Status = "identical"
	case common == base:
		comparison.Status = "ahead"
	case common == head:
		comparison.Status = "behind"
	default:
		comparison.Status = "diverged"
	}
	writeJSON(w, http.StatusOK, comparison)
	return nil
}

func (r *Repository) isEmpty() bool {
	branches, err := r.branches()
	return err == nil && len(branches) == 0
}

type entryJSON struct {
	Type string `json:"type"`
	Name string `json:"name"`
	Path string `json:"path"`
	SHA  string `json:"sha"`
}

type fileJSON struct {
	entryJSON
	Size     int    `json:"size"`
	Encoding string `json:"encoding"`
	Content  string `json:"content"`
}

func (r *Repository) getContents(w http.ResponseWriter, request *http.Request) error {
	revision, name := cmp.Or(request.URL.Query().Get("ref"), r.defaultBranch), request.PathValue("path")
	commit := r.resolve(revision + "^{commit}")
	switch {
	case commit == "" && r.isEmpty():
		return newError(http.StatusNotFound, "This repository is empty.")
	case commit == "":
		return newError(http.StatusNotFound, "No commit found for the ref "+revision)
	}
	sha := r.resolve(commit + ":" + name)
	if sha == "" {
		return statusError(http.StatusNotFound)
	}
	content, isFile := r.ReadFile(commit, name)
	if !isFile {
		return r.listFolder(w, name, sha)
	}
	file := fileJSON{entryJSON: entryJSON{Type: "file", Name: path.Base(name), Path: name, SHA: sha}, Size: len(content), Encoding: "none"}
	if len(content) <= maxInlineBytes {
		file.Encoding, file.Content = "base64", base64Lines(content)
	}
	writeJSON(w, http.StatusOK, file)
	return nil
}

func (r *Repository) listFolder(w http.ResponseWriter, folder, tree string) error {
	listing, err := r.git("ls-tree", "-z", tree)
	if err != nil {
		return err
	}
	entries := []entryJSON{}
	for line := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }) {
		details, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(details) // mode, type and id
		entry := entryJSON{Type: "file", Name: name, Path: path.Join(folder, name), SHA: fields[2]}
		if fields[1] == "tree" {
			entry.Type = "dir"
		}
		entries = append(entries, entry)
	}
	writeJSON(w, http.StatusOK, entries)
	return nil
}

// base64Lines encodes as GitHub does, in lines of 60 characters.
func base64Lines(content string) string {
	const bytesPerLine = 45
	var lines []byte
	for piece := range slices.Chunk([]byte(content), bytesPerLine) {
		lines = append(base64.StdEncoding.AppendEncode(lines, piece), '\n')
	}
	return string(lines)
}
