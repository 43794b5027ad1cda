package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/internal/cluster"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
)

// Offline is the work on a server's data that is done while it is stopped.
type Offline struct {
	Version string
	Log     *slog.Logger
}

// withFolder holds a data folder, as a server would, while use runs.
func withFolder(dir home.Dir, use func() error) (err error) {
	if owner := dir.OtherOwner(); owner != "" {
		return fmt.Errorf("the data folder %s belongs to the user %s; run this as that user, such as with `sudo -u %[2]s`, and with --home %[1]s", dir, owner)
	}
	unlock, err := dir.Lock()
	if errors.Is(err, home.ErrRunning) {
		return fmt.Errorf("a server is running on %s; stop it first. Sandboxes and their commands go on meanwhile", dir)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	return use()
}

// alone has the database to itself while use runs: no node of a cluster may be running either.
func (o Offline) alone(ctx context.Context, settings config.Config, name string, use func(context.Context, *pgxpool.Pool) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	err := openDatabase(ctx, settings, name, o.Log, func(db *pgxpool.Pool) error {
		release, err := cluster.Occupy(ctx, db.Config().ConnConfig, false, fail)
		if err != nil {
			return err
		}
		defer release()
		return use(ctx, db)
	})
	if errors.Is(err, cluster.ErrOccupied) {
		return fmt.Errorf("%w; stop every node first. Sandboxes and their commands go on meanwhile", err)
	}
	return err
}
