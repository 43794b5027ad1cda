package fakegithub

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// hook is the App's webhook.
type hook struct {
	url, secret string
	// attempts are newest first.
	attempts []attemptJSON
}

type hookJSON struct {
	URL         string `json:"url"`
	ContentType string `json:"content_type"`
	InsecureSSL string `json:"insecure_ssl"`
	Secret      string `json:"secret,omitempty"`
}

type attemptJSON struct {
	ID          int64     `json:"id"`
	GUID        string    `json:"guid"`
	DeliveredAt time.Time `json:"delivered_at"`
	Event       string    `json:"event"`
	Status      string    `json:"status"`
	StatusCode  int       `json:"status_code"`
}

// SetHook gives the App a new webhook, whose secret may be empty.
func (s *Server) SetHook(url, secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = &hook{url: url, secret: secret}
}

// WebhookSecret is empty if the App has no webhook.
func (s *Server) WebhookSecret() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hook == nil {
		return ""
	}
	return s.hook.secret
}

// NoteAttempt adds to the log of the App's webhook that a delivery was answered with an HTTP status.
func (s *Server) NoteAttempt(d Delivery, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	attempt := attemptJSON{ID: s.nextIDLocked(), GUID: d.ID, DeliveredAt: s.nowLocked(), Event: d.Event, Status: "OK", StatusCode: status}
	if status >= http.StatusMultipleChoices {
		attempt.Status = fmt.Sprintf("Invalid HTTP Response: %d", status)
	}
	s.hook.attempts = slices.Insert(s.hook.attempts, 0, attempt)
}

// ofHook answers 404 while the App has no webhook.
func (s *Server) ofHook(serve func(*hook, http.ResponseWriter, *http.Request) error) route {
	return forApp(func(w http.ResponseWriter, r *http.Request) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.hook == nil {
			return statusError(http.StatusNotFound)
		}
		return serve(s.hook, w, r)
	})
}

func (h *hook) getConfig(w http.ResponseWriter, _ *http.Request) error {
	config := hookJSON{URL: h.url, ContentType: "json", InsecureSSL: "0"}
	if h.secret != "" {
		config.Secret = "********"
	}
	writeJSON(w, http.StatusOK, config)
	return nil
}

func (h *hook) updateConfig(w http.ResponseWriter, r *http.Request) error {
	config, err := readJSON[hookJSON](r)
	if err != nil {
		return err
	}
	h.secret = config.Secret
	return h.getConfig(w, r)
}

func (h *hook) listAttempts(w http.ResponseWriter, _ *http.Request) error {
	const defaultPage = 30
	writeJSON(w, http.StatusOK, append([]attemptJSON{}, h.attempts[:min(len(h.attempts), defaultPage)]...))
	return nil
}
