package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
)

func (s Subject) models(ctx context.Context) findings {
	routes := s.Routes
	if len(routes) == 0 {
		routes = s.Models.Defaults()
	}
	unusable := s.Models.Check(routes)
	if unusable != nil {
		return s.unconfigured(checkModel, unusable)
	}
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	return each(routes, func(route model.Route) findings {
		c := checkModel.of(route.String())
		// Tasks pass over a route whose provider has no key.
		if err := s.Models.Check(model.Routes{route}); err != nil {
			return told(c.warning, err.Error())
		}
		return findings{s.try(ctx, c, route)}
	})
}

func (s Subject) try(ctx context.Context, c topic, route model.Route) contracts.Finding {
	err := s.Models.Try(ctx, route)
	failure, isProviders := errors.AsType[*model.Error](err)
	switch {
	case err == nil:
		return c.ok("It has answered a request")
	case ctx.Err() != nil:
		return c.failed(fmt.Sprintf("It has not answered within %s", s.Patience),
			"Check the provider's address, the network and HTTPS_PROXY. If a local server was loading the model, run `foundry doctor` again.")
	case !isProviders:
		return c.failed(advice(err.Error(), tryAgain))
	}
	// The provider's name, which begins the cause, is spelled as in a route.
	cause, fix := "The provider "+failure.Cause(), strings.TrimPrefix(failure.Error(), failure.Cause()+". ")
	switch failure.Kind {
	case model.KindRateLimit, model.KindRefusal:
		return c.warning(cause, "Run `foundry doctor` again in a moment")
	case model.KindInvalidRequest:
		return c.failed(cause, "Check the model's name and the provider's address, or choose another model")
	}
	return c.failed(cause, fix)
}

// unconfigured does not call a setting missing that may be among the saved ones.
func (s Subject) unconfigured(c topic, err error) findings {
	if s.Storage.unread && contracts.CodeOf(err) == contracts.CodeNotConfigured {
		return findings{c.skipped("The environment and config.toml have no settings for it, and those saved in the web app were not read", seeDatabase)}
	}
	return told(c.failed, err.Error())
}
