package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/home"
)

// logins is the file that `auth login` keeps, which only its user can read.
type logins struct {
	// Latest is the server that commands use if nothing names another.
	Latest string `json:"latest,omitempty"`
	// Tokens are by the server's address, as [serverURL] writes it.
	Tokens map[string]string `json:"tokens"`
}

func (l logins) of(address string) server {
	return server{url: address, token: l.Tokens[address], source: fromLogin}
}

func (c *cli) loginsPath() (string, error) {
	path, err := c.preferencesPath()
	if err != nil {
		return "", errors.New("there is nowhere to keep a sign-in, because neither HOME nor XDG_CONFIG_HOME is set")
	}
	return filepath.Join(filepath.Dir(path), "credentials.json"), nil
}

func (c *cli) logins() (logins, error) {
	var file logins
	if path, err := c.loginsPath(); err == nil {
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &file)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return file, fmt.Errorf("cannot read your sign-ins in %s (%w); correct or delete that file", path, err)
		}
	}
	return file, nil
}

// saveLogin stores a server's token, or forgets it if that is empty.
func (c *cli) saveLogin(server, token string) error {
	path, err := c.loginsPath()
	if err != nil {
		return err
	}
	file, err := c.logins()
	if err != nil {
		return err
	}
	if file.Tokens == nil {
		file.Tokens = map[string]string{}
	}
	if token != "" {
		file.Tokens[server], file.Latest = token, server
	} else if delete(file.Tokens, server); file.Latest == server {
		file.Latest = ""
	}
	data, err := json.MarshalIndent(file, "", "  ")
	if err == nil {
		err = home.ReplaceFile(path, string(data))
	}
	if err != nil {
		return fmt.Errorf("save your sign-ins: %w", err)
	}
	return nil
}

// serverURL writes a server's address in one way. A bare host is taken for HTTPS.
func serverURL(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(text, "?#") {
		return "", errors.New("the server's URL must look like https://HOST or http://HOST:PORT")
	}
	parsed.Host = strings.TrimSuffix(strings.ToLower(parsed.Host), map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme])
	return strings.TrimRight(parsed.String(), "/"), nil
}

// The places that a token comes from.
const (
	fromEnvironment = "FOUNDRY_TOKEN"
	fromLogin       = "foundry auth login"
	fromDataFolder  = "the data folder"
)

// server is whom commands talk to.
type server struct {
	url, token, source string
	// dir is set for the server of a data folder.
	dir home.Dir
}

func (c *cli) clientOf(s server) (api *client.Client, err error) {
	if s.dir != "" {
		api, err = ownClient(s.dir, s.url, s.token)
	} else {
		api, err = c.remoteClient(s.url, s.token)
	}
	if err == nil {
		api.OnDelay = func(cause string) { c.notef("The task waits, and goes on by itself: %s", cause) }
		api.OnRetry = c.retryNoter()
	}
	return api, err
}

// findServer sends a stored token only to its own server, as it does the owner's. A FOUNDRY_TOKEN
// without FOUNDRY_URL is for the server on this machine, and so never goes to a remote one.
func (c *cli) findServer() (server, error) {
	named, token := strings.TrimSpace(c.Getenv("FOUNDRY_URL")), strings.TrimSpace(c.Getenv("FOUNDRY_TOKEN"))
	if named != "" && token != "" {
		return server{url: named, token: token, source: fromEnvironment}, nil
	}
	dir, noOwn := home.Locate(c.home, c.Getenv)
	own := server{source: fromDataFolder, dir: dir}
	if noOwn == nil {
		own.url, own.token, noOwn = dir.Server()
	}
	switch {
	case token != "":
		own.token, own.source = token, fromEnvironment
		return own, noOwn
	case named == "" && (noOwn == nil || c.home != ""):
		return own, noOwn
	}
	stored, err := c.logins()
	if err != nil {
		return server{}, err
	}
	address := stored.Latest
	if named != "" {
		if address, err = serverURL(named); err != nil {
			return server{}, fmt.Errorf("FOUNDRY_URL: %w", err)
		}
	}
	switch {
	case stored.Tokens[address] != "":
		return stored.of(address), nil
	case named != "" && strings.TrimRight(named, "/") != own.url:
		return server{}, errors.New("FOUNDRY_URL is set and FOUNDRY_TOKEN is not; sign in with `foundry auth login`, or have an admin run `foundry token create`")
	}
	return own, noOwn
}
