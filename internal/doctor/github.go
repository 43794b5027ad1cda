package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
)

// clockTolerance is the difference from GitHub's clock that is not worth a warning.
const clockTolerance = 30 * time.Second

// standing is what GitHub says of the credentials. One that is not set, or is not accepted, is nil.
type standing struct {
	token *github.TokenFacts
	app   *github.AppFacts
	// hook is the App's, unless that could not be read for hookError.
	hook      github.Hook
	hookError error
}

func (s Subject) github(ctx context.Context) findings {
	var (
		known standing
		found findings
	)
	if err := s.GitHub.Check(); err != nil {
		found = s.unconfigured(checkCredentials, err)
	} else {
		found = each([]func(context.Context, *standing) findings{s.token, s.app}, func(ask func(context.Context, *standing) findings) findings {
			ctx, cancel := context.WithTimeout(ctx, s.Patience)
			defer cancel()
			return ask(ctx, &known)
		})
	}
	if known.token == nil && known.app == nil {
		for _, c := range []topic{checkPermissions, checkRepositories, checkQuota, checkClock} {
			found = append(found, c.skipped("GitHub has accepted no credential", "See to the credentials first"))
		}
		return append(found, s.webhook(known)...)
	}
	// An installation's quota is known once one of its repositories has been read.
	repositories := s.repositories(ctx)
	return slices.Concat(found, known.permissions(), repositories, s.quotas(known), known.clock(), s.webhook(known))
}

func (s Subject) token(ctx context.Context, known *standing) findings {
	if s.Config.GitHub.Token == "" {
		return nil
	}
	c := checkCredentials.of("token")
	facts, err := s.GitHub.InspectToken(ctx)
	if err != nil {
		return s.githubFailure(c, err)
	}
	known.token = &facts
	detail := s.GitHub.URL() + " accepts it"
	if facts.Login != "" {
		detail += ", as that of " + facts.Login
	}
	if end := facts.ExpiresAt; !end.IsZero() && time.Until(end) < expiryNotice {
		return findings{c.warning(detail+", and it expires at "+moment(end),
			"Renew it at "+s.GitHub.URL()+"/settings/tokens, and save it in the web app's settings or set GITHUB_TOKEN to it")}
	}
	return findings{c.ok(detail)}
}

func (s Subject) app(ctx context.Context, known *standing) findings {
	if s.Config.GitHub.AppKey == nil {
		return nil
	}
	c := checkCredentials.of("app")
	facts, err := s.GitHub.InspectApp(ctx)
	if err != nil {
		return s.githubFailure(c, err)
	}
	known.app = &facts
	known.hook, known.hookError = s.GitHub.InspectHook(ctx)
	return findings{c.ok(s.GitHub.URL() + " accepts it, as the App " + facts.Name)}
}

// githubFailure has more to say of silence than the client, for which that passes.
func (s Subject) githubFailure(c topic, err error) findings {
	found := told(c.failed, err.Error())
	if failure, ok := errors.AsType[*github.Error](err); ok && failure.Silent {
		found[0].Fix = fmt.Sprintf("Check FOUNDRY_GITHUB_URL, HTTPS_PROXY and any firewall on the way to %s.", s.GitHub.URL())
	}
	return found
}

const withoutWorkflows = ", except to publish changes to .github/workflows"

func (known standing) permissions() (found findings) {
	if token, c := known.token, checkPermissions.of("token"); token != nil {
		switch {
		case !token.Classic:
			found = append(found, c.skipped("GitHub does not say what this kind of token may do, so only pushing is tried, with the repositories",
				"Check on GitHub that it has "+describe(github.Permissions)))
		case !slices.Contains(token.Scopes, "repo"):
			found = append(found, c.failed("It lacks the scope repo, without which Foundry cannot push", "Add that on GitHub, under Settings, Developer settings, Personal access tokens"))
		case !slices.Contains(token.Scopes, "workflow"):
			found = append(found, c.ok("Its scopes are enough"+withoutWorkflows))
		default:
			found = append(found, c.ok("Its scopes are enough"))
		}
	}
	if known.app == nil {
		return found
	}
	if len(known.app.Installations) == 0 {
		nowhere := checkPermissions.of("app").failed
		if known.token != nil {
			nowhere = checkPermissions.of("app").warning
		}
		found = append(found, nowhere("The App is installed nowhere", "Install it at "+known.app.URL+"/installations/new"))
	}
	for _, i := range known.app.Installations {
		found = append(found, known.installation(i)...)
	}
	return found
}

func (known standing) installation(i github.InstallationFacts) (found findings) {
	c, page := checkPermissions.of(i.Login), known.app.SettingsURL+"/permissions"
	if i.Installation.Suspended {
		return findings{c.failed("The App's installation is suspended", "Have an owner of "+i.Login+" unsuspend it at "+i.URL)}
	}
	if len(i.Lacks) > 0 {
		lacking, losses := c.warning, []string{}
		for _, p := range i.Lacks {
			if losses = append(losses, p.For); p.For == "" {
				lacking, losses = c.failed, []string{"publishing"}
				break
			}
		}
		found = append(found, lacking(fmt.Sprintf("The installation lacks %s, for %s", describe(i.Lacks), strings.Join(losses, "; ")),
			fmt.Sprintf("Add that at %s, and have an owner of %s accept it at %s", page, i.Login, i.URL)))
	}
	if known.hook.URL != "" && len(i.Unsubscribed) > 0 {
		found = append(found, c.warning("The installation does not send the events "+strings.Join(i.Unsubscribed, ", ")+", so their news waits for a poll", "Subscribe to them at "+page))
	}
	detail := "The installation may do all that Foundry does"
	if !i.Workflows {
		detail += withoutWorkflows
	}
	return orElse(found, c.ok(detail))
}

func describe(permissions []github.Permission) string {
	texts := make([]string, len(permissions))
	for i, p := range permissions {
		texts[i] = p.Title + " (" + p.Level + ")"
	}
	return strings.Join(texts, ", ")
}

func (s Subject) quotas(known standing) (found findings) {
	if known.token != nil {
		found = judgeQuota("token", known.token.Quota)
	}
	if known.app != nil {
		for _, i := range known.app.Installations {
			quota, _ := s.GitHub.InstallationQuota(i.Login)
			found = append(found, judgeQuota(i.Login, quota)...)
		}
	}
	return orElse(found, checkQuota.ok("GitHub has named no limit so far"))
}

func judgeQuota(subject string, q contracts.Quota) findings {
	if q.Limit == 0 {
		return nil
	}
	c, detail := checkQuota.of(subject), fmt.Sprintf("%d of %d requests are left", q.Remaining, q.Limit)
	if q.Remaining*100 <= q.Limit*int(github.ReserveForPeople) {
		return findings{c.warning(detail+", so repositories are not kept up to date",
			"Wait until "+moment(q.ResetsAt)+". If it recurs, raise FOUNDRY_GITHUB_POLL, or give Foundry a credential that nothing else uses.")}
	}
	return findings{c.ok(detail)}
}

func (known standing) clock() findings {
	var ahead time.Duration
	if known.token != nil {
		ahead = known.token.ClockAhead
	} else {
		ahead = known.app.ClockAhead
	}
	if ahead.Abs() <= clockTolerance {
		return findings{checkClock.ok("It agrees with GitHub's")}
	}
	direction := "behind"
	if ahead < 0 {
		direction = "ahead of"
	}
	return findings{checkClock.warning(fmt.Sprintf("It is %s %s GitHub's", ahead.Abs(), direction), "Have it set from the network, as with `sudo timedatectl set-ntp true`")}
}
