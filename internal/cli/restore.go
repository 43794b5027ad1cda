package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/internal/backup"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/secret"
)

type restored struct {
	backupSummary
	backup.Outcome
}

func (c *cli) restoreCommand() *cobra.Command {
	var (
		flags          config.Flags
		keyFile        string
		skipUnreadable bool
	)
	command := c.local("restore FILE", "Load a backup into a new data folder or database", func(ctx context.Context, args []string) error {
		flags.Home = c.home
		settings, err := config.Load(flags, c.Getenv)
		if err != nil {
			return err
		}
		key, err := readKeyFile(keyFile)
		if err != nil {
			return err
		}
		file, err := c.seekable(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		archive, summary, err := openBackup(file)
		if summary.File = args[0]; err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		c.progress("Restoring")
		outcome, err := c.Offline.Restore(ctx, settings, archive, key, skipUnreadable)
		if err != nil {
			return err
		}
		place := "the data folder " + string(settings.Home)
		if settings.DatabaseURL != "" {
			place = "the database of FOUNDRY_DATABASE_URL"
		}
		return show(c, restored{summary, outcome}, func(r restored) [][]string {
			rows := [][]string{{fmt.Sprintf("The backup of %s is in %s, with its tasks (%d). Start the server.", clock(r.CreatedAt), place, r.Tasks)}}
			for _, value := range r.Unreadable {
				rows = append(rows, []string{"Enter again: " + value})
			}
			if r.FormerKeyFile != "" {
				rows = append(rows, []string{"The key that the folder had before is kept in " + r.FormerKeyFile + "."})
			}
			return rows
		})
	})
	command.Long = command.Short + ".\n\nRun it as the server's user and with its settings, while it is stopped. A database that has\n" +
		"repositories or saved settings is refused. If it is cut off, run it again. With -, it reads stdin."
	command.Example = `  foundry restore foundry.zip --key-file secret.key
  foundry restore - < foundry.zip`
	pathFlag(command, &keyFile, "key-file", "the old server's secret.key, which becomes this one's")
	command.Flags().StringVar(&flags.DatabaseURL, "database-url", "", "the server's PostgreSQL, if it is given one by this flag")
	command.Flags().BoolVar(&skipUnreadable, "skip-unreadable", false, "go on though the secret key does not open the stored secrets and settings")
	return command
}

// readKeyFile returns nil if none is named.
func readKeyFile(path string) (*secret.Key, error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	key, err := secret.ParseKey(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s is not a secret key: %w", path, err)
	}
	return &key, nil
}

// seekable opens a file, or stdin for "-". A zip file is read from its end, so a pipe is copied to a temporary file first.
func (c *cli) seekable(path string) (*os.File, error) {
	source := c.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		source = file
	}
	if isTerminal(source) {
		return nil, errors.New("stdin is a terminal; name a file, or redirect one to it")
	}
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
			return file, nil
		}
		defer file.Close()
	}
	spool, err := os.CreateTemp("", "foundry-backup-")
	if err != nil {
		return nil, fmt.Errorf("keep what is piped in: %w", err)
	}
	// It has no name from here on, so nothing is left behind.
	if err = os.Remove(spool.Name()); err == nil {
		_, err = io.Copy(spool, source)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("keep what is piped in: %w", err), spool.Close())
	}
	return spool, nil
}
