// Command foundry is Foundry's server and its command line.
package main

import (
	"context"
	"log/slog"
	"net/http"
	"os"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/model/anthropic"
	"github.com/foundry-agents/foundry/integrations/model/openai"
	"github.com/foundry-agents/foundry/integrations/sandbox/host"
	"github.com/foundry-agents/foundry/internal/cli"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/doctor"
	"github.com/foundry-agents/foundry/internal/install"
	"github.com/foundry-agents/foundry/internal/interrupt"
	"github.com/foundry-agents/foundry/internal/observe"
	"github.com/foundry-agents/foundry/internal/outbound"
	"github.com/foundry-agents/foundry/internal/registry"
	"github.com/foundry-agents/foundry/internal/server"
)

// version is set by the linker, except under `go install`.
var version string

func main() {
	host.Intercept()
	version = install.Version(version)
	program := cli.Program{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Environ: os.Environ(),
		Version: version, Serve: serve, Diagnose: diagnose, Models: models,
		Offline: server.Offline{Version: version, Log: slog.New(observe.NewHandler(os.Stderr, observe.LogText, slog.LevelWarn))},
	}
	os.Exit(program.Run(interrupt.Context(), os.Args[1:]))
}

func serve(ctx context.Context, settings config.Config, ready func(string, contracts.Status)) error {
	options, err := serverOptions(settings)
	if err != nil {
		return err
	}
	options.Ready = ready
	return server.Run(ctx, options)
}

func diagnose(ctx context.Context, flags config.Flags) (contracts.Diagnosis, error) {
	settings, err := config.Load(flags, os.Getenv)
	if err != nil {
		return doctor.Unusable(err), nil
	}
	options, err := serverOptions(settings)
	if err != nil {
		return contracts.Diagnosis{}, err
	}
	return server.Diagnose(ctx, options)
}

func serverOptions(settings config.Config) (server.Options, error) {
	guest, err := install.Beside("foundry-guest")
	transport := outbound.NewTransport(settings.Outbound)
	return server.Options{
		Config: settings, Transport: transport, Machine: &registry.Machine{Environ: os.Environ()}, Getenv: os.Getenv,
		Providers: func(current config.Config) map[string]model.Provider { return providers(current, transport) },
		Guest:     guest, Version: version, Log: slog.New(observe.NewHandler(os.Stderr, settings.Observe.LogFormat, settings.Observe.LogLevel)),
	}, err
}

func models(settings config.Config) (*model.Router, error) {
	return settings.Router(providers(settings, outbound.NewTransport(settings.Outbound)))
}

// providers returns an adapter for each provider that can be used.
func providers(settings config.Config, transport http.RoundTripper) map[string]model.Provider {
	configured := map[string]model.Provider{}
	for _, at := range settings.Endpoints() {
		switch at.API {
		case model.APIMessages:
			configured[at.Provider] = anthropic.New(at, transport)
		case model.APIResponses:
			configured[at.Provider] = openai.NewResponses(at, transport)
		case model.APIChat:
			configured[at.Provider] = openai.NewChat(at, transport)
		}
	}
	return configured
}
