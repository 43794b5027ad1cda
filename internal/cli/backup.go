package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/internal/backup"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
)

// backupSummary is what `backup` and `restore` say of a file.
type backupSummary struct {
	File      string    `json:"file"`
	Bytes     int64     `json:"bytes"`
	Version   string    `json:"version"`
	CreatedAt time.Time `json:"createdAt"`
	Tasks     int64     `json:"tasks"`
}

func (c *cli) backupCommand() *cobra.Command {
	var flags config.Flags
	command := c.local("backup FILE", "Save all that the server stores in one file, also while it runs", func(ctx context.Context, args []string) error {
		flags.Home = c.home
		write := func(w io.Writer) error { return c.writeBackup(ctx, flags, w) }
		if args[0] == "-" {
			if isTerminal(c.Stdout) {
				return errors.New("a backup is not text; name a file, or redirect the output")
			}
			return write(c.Stdout)
		}
		c.progress("Backing up")
		saved, err := saveBackup(args[0], write)
		if err != nil {
			return err
		}
		c.notef("The secret key is not in it: keep FOUNDRY_SECRET_KEY, or secret.key from the server's data folder, in another place.")
		return show(c, saved, func(s backupSummary) [][]string {
			return [][]string{{fmt.Sprintf("%s has the backup: %.2f MiB, with the tasks (%d).", s.File, float64(s.Bytes)/(1<<20), s.Tasks)}}
		})
	})
	command.Long = command.Short + ".\n\nIt asks the server, as its owner, or else opens the database of one that is stopped.\n" +
		"FILE appears once it is whole and has been checked. It replaces an earlier backup, and no other file. With -, it goes to stdout."
	command.Example = `  foundry backup foundry.zip
  foundry backup - > foundry.zip`
	command.Flags().StringVar(&flags.DatabaseURL, "database-url", "", "read this PostgreSQL, and ask no server")
	return command
}

func (c *cli) writeBackup(ctx context.Context, flags config.Flags, w io.Writer) error {
	api, err := c.connect()
	if flags.DatabaseURL != "" || errors.Is(err, home.ErrNoServer) {
		settings, err := config.Load(flags, c.Getenv)
		if err != nil {
			return err
		}
		return c.Offline.BackUp(ctx, settings, w)
	} else if err != nil {
		return err
	}
	content, err := api.Backup(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err = io.Copy(w, content); errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the backup broke off; the server has stopped, or its log has the cause")
	}
	return err
}

// saveBackup leaves what was at path until the new file is on disk, and reads as a backup.
func saveBackup(path string, write func(io.Writer) error) (backupSummary, error) {
	var saved backupSummary
	if err := checkReplaceable(path); err != nil {
		return saved, err
	}
	err := home.WriteWhole(path, func(draft *os.File) error {
		if err := write(draft); err != nil {
			return err
		}
		archive, summary, err := openBackup(draft)
		if saved, saved.File = summary, path; err != nil {
			return fmt.Errorf("what has arrived cannot be read: %w", err)
		}
		return archive.Verify()
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Op == "open" && filepath.Dir(failure.Path) == filepath.Dir(path) {
		err = fmt.Errorf("cannot write in the folder %s: %w", filepath.Dir(path), failure.Err)
	}
	return saved, err
}

func checkReplaceable(path string) error {
	info, err := os.Lstat(path)
	switch {
	case path == "":
		return errors.New("FILE is empty")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name one, or - for stdout", path)
	case info.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, _, err := openBackup(file); errors.Is(err, backup.ErrNoBackup) {
		return fmt.Errorf("%s exists and is not a backup; remove it, or name another file", path)
	}
	return nil
}

func openBackup(file *os.File) (*backup.Archive, backupSummary, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, backupSummary{}, err
	}
	archive, err := backup.Open(file, info.Size())
	if err != nil {
		return nil, backupSummary{}, err
	}
	return archive, backupSummary{Bytes: info.Size(), Version: archive.Version, CreatedAt: archive.CreatedAt, Tasks: archive.Tasks()}, nil
}
