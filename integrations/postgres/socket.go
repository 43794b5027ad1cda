package postgres

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	// port only names the socket. As it is not PostgreSQL's default, it also
	// tells a postmaster.pid of ours from that of a server started by hand.
	port       = "7742"
	socketName = ".s.PGSQL." + port

	// maxSocketPath is macOS's limit, which is below Linux's.
	maxSocketPath = 103

	// A socket that does not fit in the cluster's folder goes here. TMPDIR may
	// itself be too long, or closed to the database's user.
	spareSocketRoot   = "/tmp"
	spareSocketPrefix = "foundry-postgres-"
)

// serviceSettings has a value for each PG* variable that the URL leaves open
// and that matters on a unix socket. A service is the only way to outrank them
// all, since PGSERVICE cannot be overridden with nothing.
const serviceSettings = `[foundry]
application_name=foundry
channel_binding=disable
connect_timeout=10
max_protocol_version=3.0
min_protocol_version=3.0
options=
require_auth=none
sslcertmode=disable
sslnegotiation=postgres
target_session_attrs=any
timezone=UTC
`

func (c *cluster) serviceFile() string { return filepath.Join(c.dir, "service.conf") }
func (c *cluster) socketEntry() string { return filepath.Join(c.dir, "socket") }

func (c *cluster) url() string {
	query := url.Values{"host": {c.socketDir}, "port": {port}, "service": {"foundry"}, "servicefile": {c.serviceFile()}}
	// In PostgreSQL's URLs a plus sign is not a space.
	return "postgres://" + superuser + "@/postgres?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

// makeSocketDir makes the folder for the socket, which only the database's user
// and root can enter. A restart keeps the folder, since the URL names it.
func (c *cluster) makeSocketDir() error {
	if c.socketDir != "" {
		return nil
	}
	if err := c.removeSocketDir(); err != nil {
		return err
	}
	dir := c.socketEntry()
	// Server and client both read a comma as the end of one path in a list.
	if len(filepath.Join(dir, socketName)) <= maxSocketPath && !strings.Contains(dir, ",") {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
	} else {
		var err error
		if dir, err = os.MkdirTemp(spareSocketRoot, spareSocketPrefix); err != nil {
			return err
		}
		// The link lets the next start clean up after a server that was killed.
		if err := os.Symlink(dir, c.socketEntry()); err != nil {
			return errors.Join(err, os.Remove(dir))
		}
	}
	c.socketDir = dir
	return c.owner.give(dir)
}

func (c *cluster) removeSocketDir() error {
	spare, err := os.Readlink(c.socketEntry())
	if err == nil && filepath.Dir(spare) == spareSocketRoot && strings.HasPrefix(filepath.Base(spare), spareSocketPrefix) {
		// Since a reboot, the name may have become another user's.
		if err := os.RemoveAll(spare); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return os.RemoveAll(c.socketEntry())
}
