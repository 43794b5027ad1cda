package api

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/preview"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// PortPath is the parameters of a route about one port of a task's sandbox.
type PortPath struct {
	TaskPath
	Port int `path:"port" minimum:"1" maximum:"65535"`
}

type previewInput struct {
	PortPath
	WithRequest
	Body *contracts.PreviewRequest
}

func (a *api) portRoutes() {
	route(a, contracts.RoleMember, socketOperation("/v1/tasks/{task}/ports/{port}/socket", "connectPort",
		"Connect to a port in the task's sandbox", "It carries one TCP connection."), a.connectPort)
	route(a, contracts.RoleMember, answering(http.StatusCreated, operation(http.MethodPost, "/v1/tasks/{task}/ports/{port}/preview", "createPreview",
		"Make a link to what a port serves"), "The port need not be listening yet."), a.createPreview)
}

func (a *api) connectPort(ctx context.Context, c call, in *PortPath) (*huma.StreamResponse, error) {
	id, err := a.revisit(ctx, c, contracts.ActionForwardPort, strconv.Itoa(in.Port))
	if err != nil {
		return nil, err
	}
	return a.serveSocket(c, func(ctx context.Context, s socket) error {
		tunnel, err := a.Sandboxes.Open(id).Dial(ctx, uint16(in.Port))
		if err != nil {
			return sandboxProblem(err)
		}
		defer tunnel.Close()
		if err := s.signal(contracts.Signal{Connected: true}); err != nil {
			return err
		}
		return sandboxProblem(relayTunnel(ctx, s, tunnel))
	}), nil
}

// relayTunnel lasts until the client leaves. What it leaves running ends with the socket and the tunnel.
func relayTunnel(ctx context.Context, s socket, tunnel *sandbox.Tunnel) error {
	failed := make(chan error, 2)
	go func() {
		masked := &cookieMask{to: tunnel}
		failed <- s.receive(masked.Write, func(signal contracts.Signal) error {
			if !signal.EOF {
				return nil
			}
			return tunnel.CloseWrite()
		})
	}()
	go func() {
		_, err := io.Copy(s, tunnel)
		if err == nil {
			err = s.signal(contracts.Signal{EOF: true})
		}
		if err == nil {
			err = tunnel.AwaitBreak()
		}
		failed <- err
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return errLeft
	}
}

func (a *api) previews(r *http.Request) preview.Site {
	return preview.Site{Base: a.PreviewURL, TLS: r.TLS != nil, Key: &a.Key}
}

func (a *api) createPreview(ctx context.Context, c call, in *previewInput) (*body[contracts.Preview], error) {
	lifetime := contracts.DefaultPreviewLifetime
	if in.Body != nil {
		lifetime = cmp.Or(time.Duration(in.Body.LifetimeSeconds)*time.Second, lifetime)
	}
	pass := preview.Pass{
		Target: preview.Target{Task: in.Task, Port: uint16(in.Port)}, Token: c.TokenID, Expires: time.Now().Add(lifetime).Round(time.Second).UTC(),
	}
	link, err := a.previews(in.request).Link(pass, a.outside(in.request).Host)
	if err == nil {
		_, err = a.visit(ctx, c, contracts.ActionPreviewPort, strconv.Itoa(in.Port))
	}
	return respond(contracts.Preview{URL: link, Port: in.Port, ExpiresAt: pass.Expires}, err)
}

// withPreviews takes every request for a preview's host, so that none reaches the API.
func (a *api) withPreviews(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target, isPreview := preview.TargetOf(r.Host)
		if !isPreview {
			next.ServeHTTP(w, r)
		} else if err := a.servePreview(w, r, target); err != nil {
			// A person reads this in a browser.
			p := a.problem(r.Context(), err)
			w.Header().Set("Cache-Control", "no-store")
			http.Error(w, "Foundry: "+p.Detail, p.Status)
		}
	})
}

func (a *api) servePreview(w http.ResponseWriter, r *http.Request, target preview.Target) error {
	site, now := a.previews(r), time.Now()
	if isLink, err := site.Redeem(w, r, target, now); isLink {
		return err
	}
	pass, err := site.Admit(r, target, now)
	if err != nil {
		return err
	}
	// A websocket or a stream ends with its link, or with the access of the token that made it.
	ctx, cancel := context.WithDeadline(r.Context(), pass.Expires)
	defer cancel()
	ctx, end := a.whileMember(ctx, a.Hub.Era(), pass.Token, pass.Task)
	defer end(nil)
	if err := a.checkMember(ctx, pass.Token, pass.Task); err != nil {
		return err
	}
	current, err := read(ctx, a, task.Get, pass.Task)
	if err != nil {
		return err
	}
	tunnel, err := a.Sandboxes.Open(current.SandboxID).Dial(ctx, pass.Port)
	if err != nil {
		return sandboxProblem(err)
	}
	defer tunnel.Close()
	return site.Proxy(w, r.WithContext(ctx), target, tunnel)
}
