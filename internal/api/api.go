// Package api is Foundry's HTTP surface: REST with its OpenAPI document, and
// the way to the hub.
//
// A write becomes one command and is answered once that is committed. A read is
// a query, and wakes no actor. Slow work is only started here; its progress and
// its result are on the task's topic. Handlers return errors, and one place
// renders them. A merge and the mark of a draft are GitHub's state and no
// actor's, so they wait for GitHub here, and are recorded afterwards.
package api

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/announce"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/depot"
	"github.com/foundry-agents/foundry/internal/hub"
	"github.com/foundry-agents/foundry/internal/placement"
	"github.com/foundry-agents/foundry/internal/roster"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/settings"
	"github.com/foundry-agents/foundry/internal/storeddiff"
	"github.com/foundry-agents/foundry/internal/webhook"
)

// Deps is what the API works with.
type Deps struct {
	DB               *pgxpool.Pool
	Health           *postgres.Health
	Kernel           *kernel.Kernel
	Hub              *hub.Hub
	GitHub           *github.Client
	Inbox            *webhook.Inbox
	Models           *model.Router
	Agents           roster.Roster
	Depot            *depot.Depot
	Sandboxes        *sandbox.Pool
	SandboxProviders *placement.Providers
	Settings         *settings.Keeper
	Announcer        *announce.Sender
	Nodes            Nodes
	Key              secret.Key
	Status           func(context.Context, access.Principal) contracts.Status
	Diagnose         func(context.Context, model.Routes) contracts.Diagnosis
	// Handle is what follows the @ of a mention on GitHub.
	Handle string
	// App serves the web app's files.
	App http.Handler
	// Hosts are allowed for every repository.
	Hosts []contracts.AllowedHost
	// Locate finds a repository as it is on GitHub now.
	Locate func(context.Context, contracts.RepositoryID) (github.Repository, error)
	// Compare finds the diff between two checkpoints.
	Compare func(ctx context.Context, task contracts.TaskID, from, to int) (storeddiff.Ref, error)
	// Backup writes one of the database.
	Backup func(context.Context, io.Writer) error
	Log    *slog.Logger
	// Metrics is served to whoever has MetricsToken, and to the owner. It and Tracer may be nil.
	Metrics      *prometheus.Registry
	MetricsToken string
	Tracer       trace.Tracer
	// PublicURL is the origin at which the server is reached from outside. If it is nil, each request tells.
	PublicURL *url.URL
	Rates     config.Rates
	// PreviewURL is the address under whose host previews lie. If it is nil, they lie under localhost.
	PreviewURL *url.URL
	// Recheck is how often the token of an open terminal, port, preview or command is checked if no change is announced: by default at each heartbeat.
	Recheck time.Duration
}

type api struct {
	Deps
	guard  access.Guard
	meters *meters
	rest   huma.API
}

// New returns the handler of all routes. Only the web app, the ways to sign in, /healthz, /readyz and the webhook need no token.
func New(deps Deps) http.Handler {
	deps.Metrics = cmp.Or(deps.Metrics, prometheus.NewRegistry())
	a, guarded := newAPI(deps)
	guarded.HandleFunc("GET /v1/subscribe", a.subscribe)
	guarded.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.writeProblem(w, r, contracts.Problemf(contracts.CodeNotFound, "there is no route %s %s; /v1/openapi.json lists them", r.Method, r.URL.Path))
	})

	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeOK(w) })
	mux.HandleFunc("GET /readyz", a.ready)
	mux.Handle(metricsRoute, a.metrics())
	mux.HandleFunc("POST "+webhookPath, a.receiveDelivery)
	mux.HandleFunc("GET "+signInPath, a.signIn)
	mux.HandleFunc("GET "+signInMethodsPath, a.signInMethods)
	mux.HandleFunc("GET "+githubSignInPath, a.beginSignIn)
	mux.HandleFunc("GET "+callbackPath, a.finishSignIn)
	mux.HandleFunc("GET "+installedPath, a.installed)
	mux.Handle("/", a.authenticate(guarded))
	routeOf := func(r *http.Request) (pattern string) {
		if _, pattern = mux.Handler(r); pattern == "/" {
			_, pattern = guarded.Handler(r)
		}
		// For an address that is not clean, the mux gives where it redirects to.
		if !strings.Contains(pattern, " ") {
			return "unknown"
		}
		return pattern
	}
	return a.withPreviews(a.withApp(a.observed(routeOf, asData(a.withLimits(mux)))))
}

// ownFolders start the paths that are never the web app's.
var ownFolders = []string{"v1", "healthz", "readyz", "metrics"}

// withApp gives the web app every read that is not for the API.
func (a *api) withApp(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		folder, _, _ := strings.Cut(strings.TrimLeft(r.URL.Path, "/"), "/")
		if isRead := r.Method == http.MethodGet || r.Method == http.MethodHead; isRead && r.URL.Path != signInPath && !slices.Contains(ownFolders, folder) {
			a.App.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// OpenAPI returns the document that the server offers at /v1/openapi.json.
func OpenAPI() *huma.OpenAPI {
	a, _ := newAPI(Deps{})
	return a.rest.OpenAPI()
}

func newAPI(deps Deps) (*api, *http.ServeMux) {
	config := huma.DefaultConfig("Foundry", "1")
	config.Info.Description = "Hand tasks on GitHub repositories to coding agents. Live updates come over the websocket at /v1/subscribe."
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "/v1/openapi", "", "", nil
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token": {Type: "http", Scheme: "bearer"},
		"cookie": {
			Type: "apiKey", In: "cookie", Name: cookiePrefix + "SUFFIX",
			Description: "Set by a sign-in link, and taken only from the server's own pages. Each server has a suffix of its own.",
		},
	}
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[problem](), reflect.TypeFor[contracts.Problem]())
	config.Security = []map[string][]string{{"token": {}}, {"cookie": {}}}

	mux := http.NewServeMux()
	a := &api{Deps: deps, meters: newMeters(deps.Rates, deps.Nodes.Count), guard: access.Guard{DB: deps.DB, ParseName: deps.GitHub.ParseName}, rest: humago.New(mux, config)}
	a.serverRoutes()
	a.settingRoutes()
	a.diagnosisRoute()
	a.nodeRoutes()
	a.backupRoute()
	a.announcementRoute()
	a.agentRoutes()
	a.tokenRoutes()
	a.signInRoutes()
	a.userRoutes()
	a.organizationRoutes()
	a.historyRoutes()
	a.memberRoutes()
	a.admissionRoutes()
	a.githubAppRoutes()
	a.addRoutes()
	a.repositoryRoutes()
	a.hostRoutes()
	a.scheduleRoutes()
	a.sandboxProviderRoutes()
	a.secretRoutes()
	a.deliveryRoutes()
	a.taskRoutes()
	a.attemptRoutes()
	a.lifecycleRoutes()
	a.checkpointRoutes()
	a.editRoutes()
	a.setupRoutes()
	a.workflowRoute()
	a.changeRoutes()
	a.versionRoute()
	a.fileRoutes()
	a.publishRoutes()
	a.mergeRoutes()
	a.draftPullRoute()
	a.automationRoutes()
	a.execRoute()
	a.blobRoutes()
	a.terminalRoutes()
	a.portRoutes()
	a.sessionRoutes()
	a.recordRoute()
	a.messageRoutes()
	a.peopleRoutes()
	a.markRoutes()
	a.usageRoute()
	a.budgetRoutes()
	completeDocument(a.rest.OpenAPI())
	return a, mux
}
