// Package settings keeps a running server in step with the settings that its owner saves.
//
// The app actor stores them, encrypted. A change is checked first, then committed, then read back and
// put into effect, and only then announced. So a crash leaves it undone, or for the next start to take up.
package settings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/foundry-agents/foundry/actors/app"
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/webhook"
)

// saveTimeout bounds all that follows the checks.
const saveTimeout = 15 * time.Second

// Values are settings in the clear, by key.
type Values = map[contracts.SettingKey]string

// Keeper hands the settings in effect to the parts of a server. It is safe for concurrent use, after [Keeper.Load].
type Keeper struct {
	DB     postgres.Querier
	Health *postgres.Health
	Kernel *kernel.Kernel
	Key    *secret.Key
	// Given is what the flags, the environment and the file say.
	Given config.Config
	// Providers returns the adapters that some settings describe.
	Providers func(config.Config) map[string]model.Provider

	GitHub *github.Client
	Models *model.Router
	Inbox  *webhook.Inbox
	// CatchUp is called when the GitHub client has other credentials.
	CatchUp func(context.Context)

	// changing has each change checked together with the one before.
	changing sync.Mutex
	current  atomic.Pointer[loaded]
}

type loaded struct {
	config.Config
	// saved are those that are in effect.
	saved    Values
	problems []string
	stored   []app.Setting
}

// Load puts the saved settings into effect. One that cannot be used is left out, and is among the [Keeper.Problems].
func (k *Keeper) Load(ctx context.Context) error {
	stored, err := app.Settings(ctx, k.DB)
	if err != nil {
		return err
	}
	return k.use(stored)
}

// LoadNone takes the place of [Keeper.Load] where there is no database to read.
func (k *Keeper) LoadNone() error { return k.use(nil) }

// Refresh is [Keeper.Load] if another node has saved anything.
func (k *Keeper) Refresh(ctx context.Context) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	stored, err := app.Settings(ctx, k.DB)
	same := func(a, b app.Setting) bool { return a.Key == b.Key && bytes.Equal(a.Sealed, b.Sealed) }
	if err != nil || slices.EqualFunc(stored, k.current.Load().stored, same) {
		return err
	}
	return k.use(stored)
}

func (k *Keeper) use(stored []app.Setting) error {
	next := &loaded{Config: k.Given, saved: Values{}, stored: stored}
	for _, setting := range stored {
		value, unsealed := k.Key.Open(setting.Sealed, "setting", string(setting.Key))
		switch with, err := next.WithSaved(setting.Key, value); {
		case contracts.CodeOf(err) == contracts.CodeConflict:
		case unsealed != nil:
			next.problems = append(next.problems, fmt.Sprintf("The saved setting %s cannot be read, because the server's secret key has changed; "+
				"restore FOUNDRY_SECRET_KEY or the file secret.key, or save it again in the web app's settings", setting.Key))
		case err != nil:
			next.problems = append(next.problems, fmt.Sprintf("The saved setting %s is not used (%v); save it again in the web app's settings", setting.Key, err))
		default:
			next.Config, next.saved[setting.Key] = with, value
		}
	}
	router, err := next.Router(k.Providers(next.Config))
	if err != nil {
		return err
	}
	k.Models.Replace(router)
	k.GitHub.Use(credentialsOf(next.Config))
	k.Inbox.UseSecret(next.GitHub.WebhookSecret)
	k.current.Store(next)
	return nil
}

func credentialsOf(c config.Config) github.Credentials {
	return github.Credentials{Token: c.GitHub.Token, AppID: c.GitHub.AppID, AppKey: c.GitHub.AppKey, ClientID: c.GitHub.ClientID, ClientSecret: c.GitHub.ClientSecret}
}

// Problems names the saved settings that cannot be used, each with the next step.
func (k *Keeper) Problems() []string { return slices.Clone(k.current.Load().problems) }

// Config returns the settings in effect.
func (k *Keeper) Config() config.Config { return k.current.Load().Config }

// Announce returns where the outgoing webhook goes.
func (k *Keeper) Announce() config.Announce { return k.current.Load().Announce }

// Describe returns the settings in effect, without their secrets.
func (k *Keeper) Describe() contracts.Settings {
	current := k.current.Load()
	return contracts.Settings{
		GitHubURL: k.GitHub.URL(), GitHubApp: current.GitHub.AppKey != nil, GitHubAppSaved: current.GitHub.AppSaved, GitHubReady: k.GitHub.Check() == nil,
		ModelsReady: k.Models.Check(nil) == nil, Settings: current.Savable(),
	}
}

// Update checks values, saves them and puts them into effect. A blank one removes what was saved.
func (k *Keeper) Update(ctx context.Context, origin kernel.Origin, values Values) (update contracts.SettingsUpdate, _ error) {
	k.changing.Lock()
	defer k.changing.Unlock()
	before := k.current.Load()
	proposed, err := k.propose(before.saved, values)
	if err != nil {
		return update, err
	}
	if update.Checked, err = k.check(ctx, proposed); err != nil {
		return update, err
	}

	// What is committed has to take effect, whether or not the caller stays.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	// A command that has got no answer may have been committed all the same.
	if err := errors.Join(k.save(ctx, origin, values), k.Load(ctx)); err != nil {
		return update, err
	}
	if !credentialsOf(k.current.Load().Config).Equal(credentialsOf(before.Config)) {
		k.CatchUp(ctx)
	}
	update.Settings = k.Describe()
	return update, k.Kernel.Tell(ctx, kernel.Origin{By: origin.By}, message.AnnounceChange{Subject: contracts.SubjectSettings})
}

// propose returns the settings as they would be with some values.
func (k *Keeper) propose(saved, values Values) (p proposal, err error) {
	all := maps.Clone(saved)
	maps.Copy(all, values)
	p.Config = k.Given
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if p.Config, err = p.WithSaved(key, all[key]); err != nil {
			return p, err
		}
		if strings.TrimSpace(values[key]) != "" {
			p.given = append(p.given, key)
		}
	}
	p.router, err = p.Router(k.Providers(p.Config))
	return p, err
}

func (k *Keeper) save(ctx context.Context, origin kernel.Origin, values Values) error {
	command := message.SaveSettings{Sealed: map[contracts.SettingKey][]byte{}}
	var asked []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := strings.TrimSpace(values[key])
		if command.Sealed[key], asked = nil, append(asked, string(key), value); value != "" {
			command.Sealed[key] = k.Key.Seal(value, "setting", string(key))
		}
	}
	// A value is sealed differently each time, so a repeated request is known by this.
	origin.Asked = k.Key.Derive("settings", asked...)
	ctx, cancel := k.Health.Within(ctx, saveTimeout)
	defer cancel()
	return k.Kernel.Tell(ctx, origin, command)
}
