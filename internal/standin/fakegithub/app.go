package fakegithub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"sync"
)

// The App, and the user that it acts as.
const (
	AppID           = 4242
	AppClientID     = "Iv1.standin4242"
	AppClientSecret = "standin-client-secret"
	AppSlug         = "foundry"
	BotID           = 1003
	BotLogin        = AppSlug + "[bot]"
)

// appPermissions are what the App asks for, and what a new installation grants.
var appPermissions = map[string]string{
	"actions":       "read",
	"checks":        "read",
	"contents":      "write",
	"issues":        "write",
	"members":       "read",
	"metadata":      "read",
	"pull_requests": "write",
	"statuses":      "read",
}

var appEvents = []string{
	"check_run", "create", "delete", "issue_comment", "issues", "member", "membership", "organization",
	"pull_request", "pull_request_review", "pull_request_review_comment", "push", "repository", "status", "team", "team_add",
}

// appKey is shared by all servers, because making a key is slow.
var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(fmt.Sprintf("fakegithub: generate the App's key: %v", err))
	}
	return key
})

// CreateApp registers the App, and returns its key in the form that GitHub offers for download.
func (s *Server) CreateApp() (privateKeyPEM []byte) {
	key := appKey()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appKey = &key.PublicKey
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

type appJSON struct {
	ID                 int64             `json:"id"`
	ClientID           string            `json:"client_id"`
	Slug               string            `json:"slug"`
	Name               string            `json:"name"`
	Owner              accountJSON       `json:"owner"`
	HTMLURL            string            `json:"html_url"`
	Permissions        map[string]string `json:"permissions"`
	Events             []string          `json:"events"`
	InstallationsCount int               `json:"installations_count"`
}

func (s *Server) getApp(w http.ResponseWriter, r *http.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	writeJSON(w, http.StatusOK, s.describeAppLocked(origin(r)))
	return nil
}

func (s *Server) describeAppLocked(origin string) appJSON {
	owner, events := s.user, appEvents
	if s.manifest != nil {
		owner, events = s.manifest.owner, s.manifest.Events
	}
	return appJSON{
		ID:                 AppID,
		ClientID:           AppClientID,
		Slug:               AppSlug,
		Name:               "Foundry",
		Owner:              owner.describeLocked(),
		HTMLURL:            origin + "/github-apps/" + AppSlug,
		Permissions:        appPermissions,
		Events:             events,
		InstallationsCount: len(s.installations),
	}
}
