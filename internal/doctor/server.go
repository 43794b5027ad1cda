package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/foundry-agents/foundry/internal/certificate"
	"github.com/foundry-agents/foundry/internal/rekey"
)

// expiryNotice is how long before its end a certificate or a token is warned of.
const expiryNotice = 7 * 24 * time.Hour

func (s Subject) server(context.Context) findings {
	switch {
	case s.Server != nil:
		return append(findings{checkServer.ok("Foundry " + s.Server.Version + " is running, and has made these checks")}, told(checkServer.warning, s.Server.Problems...)...)
	case s.Storage.held:
		return findings{checkServer.warning(
			"A server or another command holds the data folder, but these checks have this shell's user and environment",
			"If a server is starting, wait for it and run `foundry doctor` again. Otherwise see its log.")}
	}
	return findings{checkServer.ok("None is running, so these checks have this shell's user and environment")}
}

func (s Subject) settings(ctx context.Context) findings {
	found := told(checkSettings.warning, s.Config.Warnings...)
	// A wrong key is the cause of all that is unused, and has a finding of its own.
	if unreadable, _ := s.unreadable(ctx); len(unreadable) == 0 && s.KeyError == nil {
		found = append(found, told(checkSettings.failed, s.Unused...)...)
	}
	return orElse(found, checkSettings.ok("They are valid"))
}

func (s Subject) address(ctx context.Context) findings {
	found := s.listen(ctx, s.Config.Listen, "FOUNDRY_LISTEN or --listen")
	if address := s.Config.Cluster.Listen; address != "" {
		found = append(found, s.listen(ctx, address, "FOUNDRY_CLUSTER_LISTEN")...)
	}
	return append(found, s.certificate()...)
}

func (s Subject) listen(ctx context.Context, address, setting string) findings {
	c := checkAddress.of(address)
	switch {
	case s.Server != nil:
		return findings{c.ok("The server listens there")}
	case s.Storage.held:
		return findings{c.skipped("Whoever holds the data folder may listen there", "If that is your server, leave it, and run `foundry doctor` again once it answers.")}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return findings{c.failed(fmt.Sprintf("The server cannot listen there (%v)", err), "Stop what has the port, or choose another address with "+setting)}
	}
	defer listener.Close()
	return findings{c.ok("It is free")}
}

func (s Subject) certificate() findings {
	given, c := s.Config.TLS, checkAddress.of("certificate")
	if given.CertFile == "" {
		return nil
	}
	files, err := certificate.Load(given.CertFile, given.KeyFile, slog.New(slog.DiscardHandler))
	if err != nil {
		return told(c.failed, err.Error())
	}
	end := files.Current().Leaf.NotAfter
	if time.Until(end) < expiryNotice {
		return findings{c.warning("It expires at "+moment(end), "Put a renewed one in "+given.CertFile+", which takes no restart")}
	}
	return findings{c.ok("It is valid until " + moment(end))}
}

func (s Subject) secretKey(ctx context.Context) findings {
	if s.KeyError != nil {
		return told(checkKey.failed, s.KeyError.Error())
	}
	switch unreadable, err := s.unreadable(ctx); {
	case s.Storage.unread || err != nil:
		return findings{checkKey.skipped("What it has to open is in the database, which was not read", seeDatabase)}
	case len(unreadable) > 0:
		return findings{checkKey.failed("It does not open "+rekey.Summary(unreadable),
			"Restore FOUNDRY_SECRET_KEY or "+s.Config.Home.Path("secret.key")+"; after a rotation, use the new key. "+
				"If it is lost, save each setting again in the web app, and run `foundry secret set` for each secret.")}
	case s.Storage.DB() == nil:
		return findings{checkKey.ok("Nothing has been stored yet")}
	}
	return findings{checkKey.ok("It opens the saved settings and the repositories' secrets")}
}

// unreadable leaves out people's grants, which are replaced when they sign in.
func (s Subject) unreadable(ctx context.Context) ([]string, error) {
	if s.Storage.DB() == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	return rekey.Unreadable(ctx, s.Storage.DB(), s.Key, rekey.SavedSettings, rekey.RepositorySecrets)
}

func moment(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
