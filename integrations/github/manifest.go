package github

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/foundry-agents/foundry/contracts"
)

// maxAppName is GitHub's limit, in characters.
const maxAppName = 34

// unasked are the events that a manifest does not name. Every App gets the first three, and the account's reading finds what the last tells.
var unasked = []string{"installation", "installation_repositories", "github_app_authorization", "installation_target"}

// NewApp describes the App that is to be created. Its addresses are the server's.
type NewApp struct {
	// Organization is to own it. If it is empty, the person who creates it does.
	Organization string
	// Webhook may be empty.
	Home, Created, Callback, Installed, Webhook string
	// State comes back to Created, with the code.
	State string
}

// Manifest returns the page to which a browser posts a form, and the value of its field "manifest".
func (c *Client) Manifest(app NewApp) (page, manifest string, _ error) {
	type hookJSON struct {
		URL string `json:"url"`
	}
	type manifestJSON struct {
		Name         string            `json:"name"`
		URL          string            `json:"url"`
		RedirectURL  string            `json:"redirect_url"`
		CallbackURLs []string          `json:"callback_urls"`
		SetupURL     string            `json:"setup_url"`
		OnUpdate     bool              `json:"setup_on_update"`
		Public       bool              `json:"public"`
		Permissions  map[string]string `json:"default_permissions"`
		Hook         hookJSON          `json:"hook_attributes,omitzero"`
		Events       []string          `json:"default_events,omitempty"`
	}
	m := manifestJSON{
		// No two Apps on a GitHub have one name.
		Name: fmt.Sprintf("%.*s", maxAppName, "Foundry "+cmp.Or(app.Organization, rand.Text()[:6])),
		URL:  app.Home, RedirectURL: app.Created, CallbackURLs: []string{app.Callback}, SetupURL: app.Installed, OnUpdate: true,
		// A private App can be installed only on the account that owns it.
		Public: true, Permissions: appPermissions(),
	}
	if app.Webhook != "" {
		m.Hook.URL = app.Webhook
		m.Events = subscriptions()
	}
	page = c.URL()
	if app.Organization != "" {
		page += "/organizations/" + url.PathEscape(app.Organization)
	}
	encoded, err := json.Marshal(m)
	return page + "/settings/apps/new?state=" + url.QueryEscape(app.State), string(encoded), err
}

// App is what anybody may know of the App.
type App struct {
	ID    int64
	Name  string
	Owner Account
	// URL is its page, from which it is installed.
	URL string
}

// CreatedApp is an App with its credentials, which GitHub shows once. It must not be logged.
type CreatedApp struct {
	App
	// WebhookSecret may be empty.
	KeyPEM, ClientID, ClientSecret, WebhookSecret string
}

type appJSON struct {
	ID      int64       `json:"id"`
	Name    text        `json:"name"`
	Owner   accountJSON `json:"owner"`
	HTMLURL string      `json:"html_url"`
}

func (a appJSON) plain() App {
	return App{ID: a.ID, Name: string(a.Name), Owner: a.Owner.plain(contracts.Installation{}), URL: a.HTMLURL}
}

// ConvertManifest spends the code with which a browser has come back from creating the App.
func (c *Client) ConvertManifest(ctx context.Context, code string) (CreatedApp, error) {
	c = c.hiding(code)
	type createdJSON struct {
		appJSON
		PEM           string `json:"pem"`
		ClientID      string `json:"client_id"`
		ClientSecret  string `json:"client_secret"`
		WebhookSecret string `json:"webhook_secret"`
	}
	created, err := sendAnonymously[createdJSON](ctx, c, request{method: http.MethodPost, path: "app-manifests/" + url.PathEscape(code) + "/conversions"})
	if isNotFound(err) {
		return CreatedApp{}, refusal(contracts.CodeInvalid,
			"GitHub does not know this code, which works once and for an hour. Delete the App on GitHub if it is there, and create it again.")
	}
	if err == nil && (created.ID == 0 || created.Owner.ID == 0 || created.PEM == "") {
		err = errStrangeAnswer
	}
	return CreatedApp{
		App: created.plain(), KeyPEM: created.PEM, ClientID: created.ClientID, ClientSecret: created.ClientSecret, WebhookSecret: created.WebhookSecret,
	}, c.explain(err, "fetch the new App's credentials")
}

// App returns the App, and the accounts that it is installed on.
func (c *Client) App(ctx context.Context) (App, []Account, error) {
	a, err := c.app()
	if err != nil {
		return App{}, nil, err
	}
	described, err := get[appJSON](ctx, c, request{via: a.itself, path: "app"})
	if err != nil {
		return App{}, nil, c.explain(err, "read the GitHub App")
	}
	installations, err := a.list(ctx)
	accounts := make([]Account, len(installations))
	for n, i := range installations {
		accounts[n] = i.account()
	}
	return described.plain(), accounts, c.explain(err, "list the GitHub App's installations")
}
