package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// orphanTimeout is how long the processes of the last server have to end.
const orphanTimeout = time.Minute

// claim waits until no process of an earlier server is left, and returns the
// locked file that the next server must inherit.
//
// PostgreSQL asks whether the pid in postmaster.pid exists, and so refuses to
// start beside a zombie, or a stranger who has been given that pid. A lock that
// all its processes share is held exactly as long as one of them can write.
func (c *cluster) claim(ctx context.Context) (*os.File, error) {
	lock, err := os.OpenFile(filepath.Join(c.dir, "lock"), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, orphanTimeout,
		fmt.Errorf("processes of the last server are still running; `fuser %q` lists them", lock.Name()))
	defer cancel()

	err = poll(ctx, func() (bool, error) {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			c.interruptOrphan(ctx)
			return false, nil
		}
		return err == nil, os.NewSyscallError("flock", err)
	})
	if err == nil {
		err = c.removeStaleFiles()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// interruptOrphan asks the last server to shut down, if it is still there to be
// asked. An answer on its socket is the proof that the pid is still its own.
func (c *cluster) interruptOrphan(ctx context.Context) {
	last := c.readPidFile()
	if !last.ours || last.pid <= 0 {
		return
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(last.socketDir, socketName))
	if err != nil {
		return
	}
	_ = conn.Close()
	_ = syscall.Kill(last.pid, syscall.SIGINT) // It may have just ended.
}

// removeStaleFiles removes what a killed server leaves. The postmaster.pid of a
// server started by hand stays, for PostgreSQL to judge.
func (c *cluster) removeStaleFiles() error {
	stale := []string{filepath.Join(c.socketEntry(), socketName+".lock")}
	if last := c.readPidFile(); last.ours || last.empty {
		stale = append(stale, c.pidFilePath())
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// pidFile is what a server says of itself in postmaster.pid.
type pidFile struct {
	// empty is the state in which a power cut can leave the file.
	empty     bool
	ours      bool
	pid       int
	socketDir string
	ready     bool
}

func (c *cluster) pidFilePath() string { return filepath.Join(c.dataDir(), "postmaster.pid") }

// readPidFile returns as much as the server has written so far.
func (c *cluster) readPidFile() pidFile {
	const pidLine, portLine, socketLine, statusLine = 0, 3, 4, 7
	content, err := os.ReadFile(c.pidFilePath())
	if err != nil {
		return pidFile{}
	}
	var lines [statusLine + 1]string
	copy(lines[:], strings.Split(string(content), "\n"))
	pid, _ := strconv.Atoi(lines[pidLine])
	return pidFile{
		empty:     len(content) == 0,
		ours:      lines[portLine] == port,
		pid:       pid,
		socketDir: lines[socketLine],
		ready:     strings.TrimSpace(lines[statusLine]) == "ready",
	}
}
