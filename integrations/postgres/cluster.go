package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/foundry-agents/foundry/internal/home"
)

const (
	superuser  = "foundry"
	initPrefix = "init-"
)

// cluster is the folder of Foundry's own server, and the means to run it.
type cluster struct {
	dir        string
	log        *slog.Logger
	disposable bool

	owner     account
	bin       string
	socketDir string
}

func (c *cluster) dataDir() string { return filepath.Join(c.dir, "data") }

// prepare chooses the user and the programs, and creates the cluster if there is none.
func (c *cluster) prepare(ctx context.Context) (err error) {
	if c.dir, err = filepath.Abs(c.dir); err != nil {
		return err
	}
	if c.owner, err = accountFor(c.dataDir()); err != nil {
		return err
	}
	if err := c.makeDir(); err != nil {
		return err
	}
	major, err := c.dataVersion()
	if err != nil {
		return err
	}
	found := findInstallations(ctx, c.owner, binaryDirs())
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.bin, err = chooseInstallation(found, major, c.dataDir()); err != nil {
		return err
	}
	if major == 0 {
		if err := c.create(ctx); err != nil {
			return fmt.Errorf("create the cluster: %w", err)
		}
	}
	return os.WriteFile(c.serviceFile(), []byte(serviceSettings), 0o600)
}

// makeDir creates the folder. It stays Foundry's, so that the database's user
// cannot swap what is in it for links.
func (c *cluster) makeDir() error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	if !c.owner.other {
		return nil
	}
	if err := os.Chmod(c.dir, 0o711); err != nil {
		return err
	}
	if err := home.Reachable(c.dir, c.owner.uid, c.owner.gid); err != nil {
		return fmt.Errorf("it does not run as root, and %w", err)
	}
	return nil
}

// dataVersion returns the major version that made the cluster, or 0 if there is no cluster.
func (c *cluster) dataVersion() (int, error) {
	if _, err := os.Lstat(c.dataDir()); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	content, err := os.ReadFile(filepath.Join(c.dataDir(), "PG_VERSION"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(content)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s is damaged: it has no valid PG_VERSION; restore it from a backup, or move it away to start afresh", c.dataDir())
	}
	return major, nil
}

// create runs initdb in another folder and renames that, so that a cluster is
// either complete or absent.
func (c *cluster) create(ctx context.Context) error {
	c.log.InfoContext(ctx, "creating the database", "dir", c.dataDir())
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), initPrefix) {
			// A killed attempt may still be writing there, and is not in the way.
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}

	draft, err := os.MkdirTemp(c.dir, initPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := c.owner.give(draft); err != nil {
		return err
	}
	// The C locale sorts alike under every C library, so indexes survive an
	// upgrade of the system.
	args := []string{
		"--pgdata", draft, "--username", superuser, "--encoding", "UTF8", "--locale", "C",
		"--auth-local", "trust", "--auth-host", "reject", "--data-checksums",
	}
	if c.disposable {
		args = append(args, "--no-sync")
	}
	if _, err := c.owner.run(ctx, filepath.Join(c.bin, "initdb"), args...); err != nil {
		return err
	}
	if err := os.Rename(draft, c.dataDir()); err != nil {
		return err
	}
	dir, err := os.Open(c.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
