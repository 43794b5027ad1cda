package daytona

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"nhooyr.io/websocket"

	"github.com/foundry-agents/foundry/integrations/sandbox/hosted/rest"
)

const (
	tokenHeader = "X-Daytona-Preview-Token"
	// A terminal starts the image's own shell, whose line editor takes only a short line, and that as keys. So the script travels in the
	// environment, and only this is typed. Its first line is for a start-up file that asks a question.
	typed = "\n exec sh -c \"$FOUNDRY_WRAPPER\"\n"
	// The toolbox closes a terminal without sending its last output. So the shell prints a mark when the script has ended, and waits to be killed.
	wrapper = `script=$FOUNDRY_SCRIPT; unset FOUNDRY_SCRIPT FOUNDRY_WRAPPER; sh -c "$script"; printf '\036%%s\036' %s; exec sleep 60`
)

// toolbox is the way to one sandbox's daemon. Its answers come from inside the sandbox, so none is taken to mean that the sandbox is gone.
type toolbox struct{ rest.Client }

// RoundTrip gives the websocket library's handshake the client's token and its retries.
func (t *toolbox) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.Send(request, false)
}

// toolbox asks each time, since a sandbox has a new token after each start.
func (p *provider) toolbox(ctx context.Context, id string) (*toolbox, error) {
	found, err := p.get(ctx, id)
	if err != nil {
		return nil, err
	}
	var preview struct {
		Token string `json:"token"`
	}
	// The token is the same for all ports.
	if err := p.call(ctx, rest.Call{Method: http.MethodGet, Path: pathOf(id) + "/ports/1/preview-url", Answer: &preview}); err != nil {
		return nil, err
	}
	if found.ToolboxProxyURL == "" || preview.Token == "" {
		return nil, errors.New("the API does not say how its sandbox is reached; if you host Daytona yourself, update it")
	}
	return &toolbox{rest.Client{
		Service: "Daytona's toolbox", URL: strings.TrimRight(found.ToolboxProxyURL, "/") + "/" + url.PathEscape(id),
		Header: http.Header{tokenHeader: {preview.Token}}, Secret: preview.Token, Transport: p.config.Transport, Log: p.config.Log,
	}}, nil
}

func (p *provider) Upload(ctx context.Context, id, path string, content []byte) error {
	box, err := p.toolbox(ctx, id)
	if err != nil {
		return err
	}
	return box.Upload(ctx, "/files/upload-v2?path="+url.QueryEscape(path), "file", content)
}

type terminalCreation struct {
	ID   string            `json:"id"`
	Envs map[string]string `json:"envs"`
	Cols int               `json:"cols"`
	Rows int               `json:"rows"`
	// LazyStart holds the shell back until someone listens.
	LazyStart bool `json:"lazyStart"`
}

// Run uses a terminal, the toolbox's only way to run a command that takes and gives any bytes.
func (p *provider) Run(ctx context.Context, id, script string) (io.ReadWriteCloser, error) {
	box, err := p.toolbox(ctx, id)
	if err != nil {
		return nil, err
	}
	mark := rand.Text()
	wanted := terminalCreation{
		ID: "foundry-" + rand.Text(), Cols: 200, Rows: 24, LazyStart: true,
		Envs: map[string]string{"TERM": "dumb", "FOUNDRY_SCRIPT": script, "FOUNDRY_WRAPPER": fmt.Sprintf(wrapper, mark)},
	}
	path := "/process/pty/" + wanted.ID
	kill := func(ctx context.Context) {
		// One that stays ends by itself, once the guest has given up on it.
		_, _ = box.JSON(ctx, rest.Call{Method: http.MethodDelete, Path: path, Once: true})
	}
	// The id is new, so a conflict is with an earlier try of this request.
	_, err = box.JSON(ctx, rest.Call{Method: http.MethodPost, Path: "/process/pty", Body: wanted})
	if err != nil && rest.Status(err) != http.StatusConflict {
		return nil, fmt.Errorf("open a terminal in the sandbox: %w", err)
	}
	//nolint:bodyclose // The library does that.
	socket, _, err := websocket.Dial(ctx, box.URL+path+"/connect", &websocket.DialOptions{HTTPClient: &http.Client{Transport: box}})
	if err != nil {
		kill(ctx)
		return nil, fmt.Errorf("connect to a terminal in the sandbox: %w", err)
	}
	t := newTerminal(socket, "\x1e"+mark+"\x1e", kill)
	// A failure shows when the terminal is read, with the toolbox's reason.
	_, _ = io.WriteString(t, typed)
	return t, nil
}
