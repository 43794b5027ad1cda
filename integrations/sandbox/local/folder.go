package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// Where a sandbox sees its writable folders.
const (
	checkoutDir = "/checkout"
	homeDir     = "/home/agent"
	runtimeDir  = "/run/foundry"
)

// volumes are the folders of a sandbox that it can write, and that last as long as it does.
var volumes = []struct{ name, target string }{
	{"checkout", checkoutDir}, {"home", homeDir}, {"runtime", runtimeDir}, {"tmp", "/tmp"},
}

// folder is the path of one sandbox on the machine.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// control returns a path in the part of the folder that only the server sees.
// The link's socket is there, so that a sandbox cannot put another in its place.
func (f folder) control(name ...string) string {
	return filepath.Join(f.path("control"), filepath.Join(name...))
}

// create makes the control folder last, since it marks the sandbox as whole.
func (f folder) create() error {
	if err := makeDir(string(f), 0o711); err != nil {
		return err
	}
	for _, volume := range volumes {
		if err := makeDir(f.path(volume.name), 0o700); err != nil {
			return err
		}
		if os.Geteuid() == 0 {
			if err := os.Chown(f.path(volume.name), unprivilegedID, unprivilegedID); err != nil {
				return err
			}
		}
	}
	return makeDir(f.control(), 0o700)
}

// makeDir gives a folder its mode whatever the umask is.
func makeDir(path string, mode fs.FileMode) error {
	if err := os.MkdirAll(path, mode); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}

// remove deletes the folder, also where a tool such as Go has made parts of it read-only.
func (f folder) remove() error {
	if err := os.RemoveAll(f.control()); err != nil {
		return err
	}
	if os.RemoveAll(string(f)) == nil {
		return nil
	}
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer root.Close()
	openUp(root)
	return os.RemoveAll(string(f))
}

// openUp makes the folders under dir writable. What it cannot, their removal
// reports. It is not [fs.WalkDir], which refuses names that are not UTF-8.
func openUp(dir *os.Root) {
	entries, _ := fs.ReadDir(dir.FS(), ".")
	for _, entry := range entries {
		if !entry.IsDir() || dir.Chmod(entry.Name(), 0o700) != nil {
			continue
		}
		if inner, err := dir.OpenRoot(entry.Name()); err == nil {
			openUp(inner)
			_ = inner.Close()
		}
	}
}

// withSocket calls use with a path of the link's socket that is short enough
// for a socket address, however long the data folder's is.
func withSocket[T any](f folder, use func(path string) (T, error)) (T, error) {
	dir, err := os.Open(f.control())
	if err != nil {
		var zero T
		return zero, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/link.sock", dir.Fd()))
}

func (f folder) dial(ctx context.Context) (net.Conn, error) {
	return withSocket(f, func(path string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	})
}

func isNotListening(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED)
}

// listen returns a new listening socket, for the guest to inherit.
func (f folder) listen() (*os.File, error) {
	return withSocket(f, func(path string) (*os.File, error) {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
		if err != nil {
			return nil, err
		}
		listener.SetUnlinkOnClose(false)
		defer listener.Close()
		return listener.File()
	})
}
