package e2b

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/foundry-agents/foundry/integrations/sandbox/hosted/rest"
)

const (
	envdPort = "49983"
	// oldUser is named to an envd that is too old to have a default user.
	oldUser = "user"
)

var (
	// sharedHosts are the domains at which one host, and so one connection, serves all sandboxes.
	sharedHosts      = []string{"e2b.app", "e2b.dev", "e2b.pro"}
	firstDefaultUser = semver.MustParse("0.4.0")
)

// daemon is the way to one sandbox's envd.
type daemon struct {
	*rest.Client
	// user is empty for the template's default user.
	user string
}

func (p *provider) remember(d description) error {
	// Without a token, whoever has the sandbox's id could run commands in it.
	if d.ID == "" || d.EnvdToken == "" {
		return fmt.Errorf("E2B has not secured the sandbox; build the template %q again with a current E2B SDK", p.config.Template)
	}
	domain := cmp.Or(d.Domain, p.config.Domain)
	host := envdPort + "-" + d.ID
	if slices.Contains(sharedHosts, domain) {
		host = "sandbox"
	}
	envd := daemon{Client: &rest.Client{
		Service: "the E2B sandbox", URL: strings.TrimSuffix(cmp.Or(p.config.SandboxURL, "https://"+host+"."+domain), "/"),
		Header: http.Header{"E2b-Sandbox-Id": {d.ID}, "E2b-Sandbox-Port": {envdPort}, "X-Access-Token": {d.EnvdToken}, "User-Agent": {userAgent}},
		Secret: d.EnvdToken, Transport: p.config.Transport, Log: p.config.Log,
	}}
	if version, err := semver.NewVersion(d.EnvdVersion); err == nil && version.LessThan(firstDefaultUser) {
		envd.user = oldUser
		envd.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(oldUser+":")))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.daemons[d.ID] = envd
	return nil
}

func (p *provider) forget(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.daemons, id)
}

func (p *provider) daemon(id string) (daemon, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	envd, ok := p.daemons[id]
	if !ok {
		return envd, errors.New("the E2B sandbox does not run")
	}
	return envd, nil
}

// Upload sends a form, which every version of envd takes.
func (p *provider) Upload(ctx context.Context, id, path string, content []byte) error {
	envd, err := p.daemon(id)
	if err != nil {
		return err
	}
	query := url.Values{"path": {path}}
	if envd.user != "" {
		query.Set("username", envd.user)
	}
	return envd.Upload(ctx, "/files?"+query.Encode(), path, content)
}
