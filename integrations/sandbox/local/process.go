package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// The files of the control folder that say whether a sandbox runs, and as which process.
const (
	// aliveFile is locked for as long as the sandbox's first process lives.
	// While it is, that process's id cannot have passed to another.
	aliveFile = "alive"
	// infoFile is written by bubblewrap itself, so no crash of the server can lose it.
	infoFile = "info.json"
	logFile  = "guest.log"
)

const stopTimeout = 30 * time.Second

// start launches the guest in a session of its own, and does not wait for it.
func (d *Driver) start(f folder) error {
	var files []*os.File
	defer func() {
		for _, file := range files {
			_ = file.Close()
		}
	}()
	for _, name := range []string{logFile, aliveFile, infoFile} {
		file, err := os.OpenFile(f.control(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	link, err := f.listen()
	if err != nil {
		return err
	}
	files = append(files, link)
	log, alive := files[0], files[1]
	if err := syscall.Flock(int(alive.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return fmt.Errorf("lock %s: %w", alive.Name(), err)
	}

	options := []string{"--sync-fd", "3", "--info-fd", "4"}
	for _, volume := range volumes {
		options = append(options, "--bind", f.path(volume.name), volume.target)
	}
	bwrap := d.bubblewrap(context.Background(), options,
		guestPath, "-link-fd", "5", "-checkout", checkoutDir, "-runtime-dir", runtimeDir)
	bwrap.Stdout, bwrap.Stderr, bwrap.ExtraFiles = log, log, files[1:]
	if err := bwrap.Start(); err != nil {
		return err
	}
	go func() { _ = bwrap.Wait() }()
	return nil
}

// stop kills the sandbox's first process, which takes all others with it, and
// waits until they are gone.
func (f folder) stop(ctx context.Context) error {
	alive, err := os.Open(f.control(aliveFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer alive.Close()
	// A sandbox that is still starting has not named its first process yet.
	first, err := poll(ctx, func() (*os.Process, error) { return f.runningProcess(alive) })
	if first == nil {
		return err
	}
	defer func() { _ = first.Release() }()
	// The lock is no sign of the end: the first process closes its files before the others die.
	_, err = poll(ctx, func() (struct{}, error) {
		if err := first.Kill(); !errors.Is(err, os.ErrProcessDone) && !isZombie(first.Pid) {
			return struct{}{}, errors.Join(errors.New("the sandbox's processes do not end"), err)
		}
		return struct{}{}, nil
	})
	return err
}

// poll is the only way to wait for a process that is not our child.
func poll[T any](ctx context.Context, try backoff.Operation[T]) (T, error) {
	return backoff.Retry(ctx, try, backoff.WithBackOff(backoff.NewConstantBackOff(2*time.Millisecond)), backoff.WithMaxElapsedTime(stopTimeout))
}

// runningProcess returns the sandbox's first process, or nil if it does not run.
func (f folder) runningProcess(alive *os.File) (*os.Process, error) {
	// The handle is taken first: if the lock is still held after that, it is of the right process.
	first, err := f.firstProcess()
	if syscall.Flock(int(alive.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return first, err
	}
	if err == nil {
		_ = first.Release()
	}
	return nil, syscall.Flock(int(alive.Fd()), syscall.LOCK_UN)
}

// isZombie reports whether a process has ended, though nobody has reaped it.
// In a container with no init, nobody ever does.
func isZombie(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, []byte("\nState:\tZ"))
}

func (f folder) firstProcess() (*os.Process, error) {
	data, err := os.ReadFile(f.control(infoFile))
	if err != nil {
		return nil, err
	}
	var info struct {
		PID int `json:"child-pid"`
	}
	if err := json.Unmarshal(data, &info); err != nil || info.PID <= 1 {
		return nil, fmt.Errorf("%s names no process", f.control(infoFile))
	}
	return os.FindProcess(info.PID)
}
