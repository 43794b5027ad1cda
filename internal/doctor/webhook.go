package doctor

import (
	"fmt"
	"net/http"

	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/webhook"
)

const saveSecret = "save the same in the web app's settings, or set FOUNDRY_GITHUB_WEBHOOK_SECRET to it"

// webhook cannot compare the two secrets, since GitHub never shows its own. Only a delivery does that.
func (s Subject) webhook(known standing) (found findings) {
	c, hasSecret := checkWebhook, s.Config.GitHub.WebhookSecret != ""
	if s.Server != nil {
		found = append(told(c.failed, s.Server.Refusals...), told(c.warning, s.Server.Failures...)...)
	}
	switch {
	case !hasSecret && s.Storage.unread:
		return findings{c.skipped("The environment and config.toml have no secret, and the settings saved in the web app were not read", seeDatabase)}
	case known.hookError != nil:
		return append(found, told(c.of("app").warning, known.hookError.Error())...)
	case known.hook.URL != "":
		return append(found, s.appHook(known.hook, known.app.SettingsURL)...)
	case known.app != nil:
		return append(found, c.of("app").warning("The App has no webhook, so news from GitHub waits for a poll",
			fmt.Sprintf("If GitHub can reach this server, make the webhook active at %s, with the URL %s and a secret, and %s", known.app.SettingsURL, s.hookURL(), saveSecret)))
	case !hasSecret:
		return orElse(found, c.warning("No secret is set, so no delivery is taken, and news from GitHub waits for a poll",
			fmt.Sprintf("If GitHub can reach this server, add a webhook there with the URL %s and a secret, and %s", s.hookURL(), saveSecret)))
	case s.Server == nil:
		return findings{c.ok("A secret is set. Only a running server can tell whether deliveries are signed with it")}
	}
	return orElse(found, c.ok("A secret is set, and no delivery is being refused"))
}

func (s Subject) hookURL() string {
	if s.Config.PublicURL == nil {
		return "https://YOUR-SERVER" + webhook.Path
	}
	return s.Config.PublicURL.JoinPath(webhook.Path).String()
}

func (s Subject) appHook(hook github.Hook, page string) (found findings) {
	c := checkWebhook.of("app")
	if s.Config.PublicURL != nil && hook.URL != s.hookURL() {
		found = append(found, c.warning("GitHub sends its deliveries to "+hook.URL, fmt.Sprintf("Unless that leads here, set the webhook's URL to %s at %s", s.hookURL(), page)))
	}
	switch {
	case !hook.HasSecret:
		return append(found, c.failed("It has no secret on GitHub, so every delivery is refused", "Give it one at "+page+", and "+saveSecret))
	case s.Config.GitHub.WebhookSecret == "":
		return append(found, c.failed("The server has no secret, so every delivery is refused", "Give the webhook a new one at "+page+", and "+saveSecret))
	case len(hook.Attempts) == 0:
		return orElse(found, c.ok("Both sides have a secret, and GitHub has sent nothing lately"))
	}
	last, redeliver := hook.Attempts[0], ". Then redeliver it at "+page+"/advanced"
	switch {
	case last.Code == http.StatusUnauthorized:
		return append(found, c.failed("GitHub's last delivery, at "+moment(last.At)+", was refused for its signature (HTTP 401)",
			"Give the webhook a new secret at "+page+", and "+saveSecret+redeliver))
	case !arrived(last):
		return append(found, c.warning(fmt.Sprintf("GitHub's last delivery, at %s, did not arrive (%.200s)", moment(last.At), last.Outcome),
			"See that the server runs, and that GitHub can reach it at "+hook.URL+redeliver))
	}
	count := 0
	for _, attempt := range hook.Attempts {
		if arrived(attempt) {
			count++
		}
	}
	return orElse(found, c.ok(fmt.Sprintf("GitHub's last delivery, at %s, has arrived, as have %d of the last %d", moment(last.At), count, len(hook.Attempts))))
}

func arrived(a github.Attempt) bool {
	return a.Code >= http.StatusOK && a.Code < http.StatusMultipleChoices
}
