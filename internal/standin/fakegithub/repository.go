package fakegithub

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Repository is a repository of the stand-in. It is safe for concurrent use.
type Repository struct {
	server        *Server
	id            int64
	dir           string
	defaultBranch string

	// The server's mutex guards what follows.
	owner     account
	name      string
	rejection string
	pulls     []PullRequest
}

type account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

var fullNamePattern = regexp.MustCompile(`^[\w-]+/[\w.-]+$`)

// CreateRepository adds the repository OWNER/NAME, whose default branch has one
// commit with the files, or no commits if files is nil. A new owner is an organization.
func (s *Server) CreateRepository(fullName, defaultBranch string, files map[string]string) (*Repository, error) {
	repository := &Repository{server: s, defaultBranch: defaultBranch}
	err := repository.initialize(files)
	if err == nil {
		err = repository.Rename(fullName)
	}
	if err != nil {
		_ = os.RemoveAll(repository.dir)
		return nil, fmt.Errorf("create %s: %w", fullName, err)
	}
	return repository, nil
}

func (r *Repository) initialize(files map[string]string) error {
	parent, err := filepath.Abs(r.server.dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(parent, 0o750); err != nil {
		return err
	}
	if r.dir, err = os.MkdirTemp(parent, "*.git"); err != nil {
		return err
	}
	if _, err := r.git("init", "--bare", "--template=", "--initial-branch="+r.defaultBranch); err != nil {
		return err
	}
	if err := r.installHook(); err != nil {
		return err
	}
	if files != nil {
		_, err = r.Commit(r.defaultBranch, files)
	}
	return err
}

// Rename renames or transfers the repository. REST requests for a former name
// are redirected, and git serves it still.
func (r *Repository) Rename(fullName string) error {
	if !fullNamePattern.MatchString(fullName) {
		return fmt.Errorf("%q is not OWNER/NAME", fullName)
	}
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	key := strings.ToLower(fullName)
	if other := s.repositories[key]; other != nil && other != r && strings.EqualFold(other.fullNameLocked(), fullName) {
		return fmt.Errorf("the name %s is taken", fullName)
	}
	login, name, _ := strings.Cut(fullName, "/")
	owner, known := s.owners[strings.ToLower(login)]
	if !known {
		owner = account{ID: s.nextIDLocked(), Login: login, Type: "Organization"}
		s.owners[strings.ToLower(login)] = owner
	}
	if r.id == 0 {
		r.id = s.nextIDLocked()
	}
	r.owner, r.name = owner, name
	s.repositories[key] = r
	return nil
}

// ID returns the repository's numeric id.
func (r *Repository) ID() int64 { return r.id }

// Dir returns the path of the bare git repository.
func (r *Repository) Dir() string { return r.dir }

// FullName returns the present OWNER/NAME.
func (r *Repository) FullName() string {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.fullNameLocked()
}

func (r *Repository) fullNameLocked() string { return r.owner.Login + "/" + r.name }

func (s *Server) nextIDLocked() int64 {
	s.lastID++
	return s.lastID
}

// named returns the repository that has or had a name, or nil.
func (s *Server) named(owner, name string) *Repository {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repositories[strings.ToLower(owner+"/"+name)]
}

// numbered returns the repository that has an id, or nil.
func (s *Server) numbered(id int64) *Repository {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, repository := range s.repositories {
		if repository.id == id {
			return repository
		}
	}
	return nil
}
