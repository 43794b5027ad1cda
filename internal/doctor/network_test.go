package doctor

import (
	"context"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/outbound"
	"github.com/foundry-agents/foundry/internal/outbound/outboundtest"
)

func TestTheProxy(t *testing.T) {
	t.Parallel()
	authority := outboundtest.NewAuthority(t)
	roots := must(outbound.ParseRoots(must(os.ReadFile(authority.File))))
	proxy := outboundtest.NewProxy(map[string]*httptest.Server{"github.test:443": authority.Serve(http.NotFoundHandler(), "github.test")})
	plain := httptest.NewServer(proxy)
	defer plain.Close()
	secure, insecure := outboundtest.ProxyURL(authority.Serve(proxy)), outboundtest.ProxyURL(plain)

	s := Subject{GitHub: must(github.New(github.Config{URL: "https://github.test"})), Patience: ample}
	s.Config.Anthropic = config.ModelProvider{APIKey: "key", BaseURL: "https://anthropic.test"}
	through := func(address string, roots []*x509.Certificate) findings {
		s.Config.Outbound.HTTPSProxy, s.Config.Outbound.ExtraRoots = address, roots
		return s.proxy(t.Context())
	}
	about := checkProxy.of("github.test")
	want(t, through("", nil), checkProxy, ok, "direct")
	want(t, through(secure, roots), about, ok)
	want(t, through(secure, roots), checkProxy.of("anthropic.test"), failed, "HTTP 403", "NO_PROXY")
	want(t, through(strings.Replace(secure, "robin", "sam", 1), roots), about, failed, "does not accept the credentials", "HTTPS_PROXY")
	want(t, through(secure, nil), about, failed, "has a certificate that is not trusted", "FOUNDRY_CA_FILE")
	want(t, through(insecure, nil), about, failed, "leads to a certificate that is not trusted", "FOUNDRY_CA_FILE")
	want(t, through("https://robin:hunter2@"+hangingUpAddress(t), nil), about, failed, "cannot be used", "Check that it runs")
	s.Patience = brief
	want(t, through("http://robin:hunter2@"+silentAddress(t), nil), about, failed, "no answer within")
	s.Config.Outbound.NoProxy = ".test"
	want(t, through(secure, roots), checkProxy, skipped, "NO_PROXY")
}

// byName fails in the way that a model's name says. The end-to-end tests go through the adapters.
type byName struct{}

func (byName) Stream(ctx context.Context, name string, _ model.Request, _ func(string)) (model.Reply, error) {
	switch name {
	case "good":
		return model.Reply{}, nil
	case "silent":
		<-ctx.Done()
		return model.Reply{}, ctx.Err()
	}
	return model.Reply{}, &model.Error{Provider: model.ProviderAnthropic, Kind: model.Kind(name), Message: "No. Never"}
}

func TestEachRouteIsTried(t *testing.T) {
	t.Parallel()
	s := Subject{Storage: &Storage{}, Models: model.NewRouter(nil, nil), Patience: ample}
	want(t, s.models(t.Context()), checkModel, failed, "No model is configured", "ANTHROPIC_API_KEY")

	defaults := must(model.ParseRoutes("anthropic/good,anthropic/rate_limit,anthropic/certificate,openai/good"))
	s.Models = model.NewRouter(map[string]model.Provider{model.ProviderAnthropic: byName{}}, defaults)
	found := s.models(t.Context())
	for route, status := range map[string]contracts.FindingStatus{"anthropic/good": ok, "anthropic/rate_limit": warning, "openai/good": warning} {
		want(t, found, checkModel.of(route), status)
	}
	want(t, found, checkModel.of("anthropic/certificate"), failed, "No. Never. Fix: If a private authority")

	s.Routes, s.Patience = model.Routes{{Provider: model.ProviderAnthropic, Model: "silent"}}, brief
	want(t, s.models(t.Context()), checkModel.of("anthropic/silent"), failed, "has not answered within")
}
