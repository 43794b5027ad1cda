package fakegithub

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
)

// manifest is what an App has been registered from. Whatever it asks for, installations grant [appPermissions].
type manifest struct {
	Name         string   `json:"name"`
	URL          string   `json:"url"`
	RedirectURL  string   `json:"redirect_url"`
	CallbackURLs []string `json:"callback_urls"`
	SetupURL     string   `json:"setup_url"`
	Events       []string `json:"default_events"`
	Hook         *struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`

	owner *account
	// code is empty once it has been exchanged.
	code string
}

func parseManifest(text string) (*manifest, error) {
	var m manifest
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return nil, err
	}
	switch {
	case m.URL == "" || m.RedirectURL == "":
		return nil, errors.New("it needs url and redirect_url")
	case m.Hook == nil && len(m.Events) > 0:
		return nil, errors.New("events need a hook")
	case m.Hook == nil:
		return &m, nil
	}
	if hook, err := url.Parse(m.Hook.URL); err != nil || hook.Hostname() == "" || hook.Hostname() == "localhost" || hook.Hostname() == "127.0.0.1" {
		return nil, fmt.Errorf("the hook %q cannot be reached over the public Internet", m.Hook.URL)
	}
	return &m, nil
}

// serveNewApp takes a manifest and asks for a name. With "name" posted too, it registers the App.
func (s *Server) serveNewApp(w http.ResponseWriter, r *http.Request) {
	m, err := parseManifest(r.PostFormValue("manifest"))
	if err != nil {
		http.Error(w, "Invalid GitHub App configuration: "+err.Error(), http.StatusUnprocessableEntity)
		return
	}
	if r.PostFormValue("name") == "" {
		showForm(w, form{
			Title: "Create GitHub App", Label: "GitHub App name", Field: "name", Value: m.Name, Button: "Create GitHub App", Manifest: r.PostFormValue("manifest"),
		})
		return
	}
	code := rand.Text()
	s.mu.Lock()
	m.owner, m.code, s.manifest, s.hook = s.user, code, m, nil
	if m.Hook != nil {
		s.hook = &hook{url: m.Hook.URL, secret: rand.Text()}
	}
	if login := r.PathValue("login"); login != "" {
		m.owner = s.accountLocked(login, kindOrganization)
	}
	s.mu.Unlock()
	sendBack(w, r, m.RedirectURL, url.Values{"code": {code}, "state": {r.URL.Query().Get("state")}})
}

func (s *Server) convertManifest(w http.ResponseWriter, r *http.Request) error {
	s.mu.Lock()
	m := s.manifest
	if m == nil || m.code != r.PathValue("code") {
		s.mu.Unlock()
		return statusError(http.StatusNotFound)
	}
	m.code = ""
	described, secret := s.describeAppLocked(origin(r)), cmp.Or(s.hook, &hook{}).secret
	s.mu.Unlock()
	writeJSON(w, http.StatusCreated, struct {
		appJSON
		ClientSecret  string  `json:"client_secret"`
		WebhookSecret *string `json:"webhook_secret"`
		PEM           string  `json:"pem"`
	}{described, AppClientSecret, orNull(secret), string(s.CreateApp())})
	return nil
}

// serveInstall asks for an account, installs the App on all of its repositories, and goes on to the setup URL.
func (s *Server) serveInstall(w http.ResponseWriter, r *http.Request) {
	login := r.PostFormValue("account")
	if !loginPattern.MatchString(login) {
		showForm(w, form{Title: "Install Foundry", Label: "Account", Field: "account", Button: "Install"})
		return
	}
	installation := s.Install(login)
	s.mu.Lock()
	setup := cmp.Or(s.manifest, &manifest{}).SetupURL
	s.mu.Unlock()
	if setup == "" {
		fmt.Fprintln(w, "The App is installed.")
		return
	}
	sendBack(w, r, setup, url.Values{"installation_id": {strconv.FormatInt(installation.id, 10)}, "setup_action": {"install"}})
}
