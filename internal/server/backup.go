package server

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	sandboxactor "github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/backup"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/rekey"
	"github.com/foundry-agents/foundry/internal/secret"
)

func (n *node) backUp(ctx context.Context, w io.Writer) error {
	n.Log.InfoContext(ctx, "a backup is being made")
	return backup.Write(ctx, n.db, w, n.Version)
}

// BackUp writes a backup without a server. It does not migrate the database, so one that is made before an upgrade suits the release before.
func (o Offline) BackUp(ctx context.Context, settings config.Config, w io.Writer) error {
	write := func() error {
		return openDatabase(ctx, settings, "backup", o.Log, func(db *pgxpool.Pool) error { return backup.Write(ctx, db, w, o.Version) })
	}
	if settings.DatabaseURL != "" {
		return write()
	}
	if err := settings.Home.CheckUsed(); err != nil {
		return err
	}
	return withFolder(settings.Home, write)
}

// Restore loads a backup into the database of some settings. A key that is given becomes that of the data folder.
// It must open all that is stored, unless skipUnreadable is set.
func (o Offline) Restore(ctx context.Context, settings config.Config, from *backup.Archive, given *secret.Key, skipUnreadable bool) (done backup.Outcome, err error) {
	if err := from.Check(); err != nil {
		return done, err
	}
	if given != nil && settings.SecretKey != "" {
		return done, errors.New("FOUNDRY_SECRET_KEY or secretKey is set, and a server would use that in place of the key file; give the key in only one way")
	}
	err = withFolder(settings.Home, func() error {
		key := given
		if key == nil {
			own, err := keyOf(settings)
			if key = &own; err != nil {
				return err
			}
		}
		hooks := backup.Hooks{
			Sealed: func(q postgres.Querier, tables []string) (err error) {
				if done.Unreadable, err = rekey.Unreadable(ctx, q, key, rekey.ColumnsOf(tables)...); err != nil || len(done.Unreadable) == 0 || skipUnreadable {
					return err
				}
				return fmt.Errorf("the secret key does not open %s; give the old server's with --key-file or FOUNDRY_SECRET_KEY, "+
					"or add --skip-unreadable and enter those values again", rekey.Summary(done.Unreadable))
			},
			Loaded: func(tx pgx.Tx) (err error) {
				if _, err = tx.Exec(ctx, sandboxactor.MarkRestored); err == nil && given != nil {
					done.FormerKeyFile, err = settings.Home.AdoptKey(given)
				}
				return err
			},
		}
		return o.alone(ctx, settings, "restore", func(ctx context.Context, db *pgxpool.Pool) error { return from.Restore(ctx, db, hooks) })
	})
	switch {
	case !errors.Is(err, backup.ErrInUse) && !errors.Is(err, postgres.ErrNoStart):
	case settings.DatabaseURL != "":
		err = fmt.Errorf("%w; create another database, and set FOUNDRY_DATABASE_URL to it", err)
	default:
		err = fmt.Errorf("%w; choose another FOUNDRY_HOME, or move the folder %s away first", err, ownDatabaseDir(settings))
	}
	return done, err
}
