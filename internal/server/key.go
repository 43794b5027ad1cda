package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/rekey"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/migrations"
)

const restoreKey = "restore FOUNDRY_SECRET_KEY or the file secret.key; after a rotation, use the new key"

func keyOf(settings config.Config) (secret.Key, error) {
	if settings.SecretKey != "" {
		return secret.ParseKey(settings.SecretKey)
	}
	return settings.Home.SecretKey()
}

// loadKey lets a server start with a key that does not open all that is stored, since that is the way on from a lost key.
func (n *node) loadKey(ctx context.Context) error {
	if err := checkNoRotation(n.Config.Home); err != nil {
		return err
	}
	key, err := keyOf(n.Config)
	if err != nil {
		return err
	}
	unreadable, err := rekey.Unreadable(ctx, n.db, &key, rekey.Columns...)
	if n.key, n.keyIsWrong = &key, len(unreadable) > 0; n.keyIsWrong {
		n.Log.WarnContext(ctx, "the secret key is not the one that stored values were encrypted with; "+restoreKey, "unreadable", rekey.Summary(unreadable))
	}
	return err
}

func checkNoRotation(dir home.Dir) error {
	next, err := dir.NextKey()
	if next != nil {
		return errors.New("a rotation of the secret key was cut off; run `foundry secret rotate-key` again to finish it")
	}
	return err
}

// keyProblems leaves the saved settings to their keeper. A person's grant is replaced when they sign in, as another key makes them.
func (n *node) keyProblems(ctx context.Context) []string {
	if !n.keyIsWrong {
		return nil
	}
	unreadable, _ := rekey.Unreadable(ctx, n.db, n.key, rekey.RepositorySecrets)
	if len(unreadable) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The server's secret key does not open %s; %s. If it is lost, run `foundry secret set` for each", rekey.Summary(unreadable), restoreKey)}
}

// RotateKey moves what a stopped server has stored to another secret key, and returns how many values that is.
// If next is nil, one is generated, which only a key in the data folder allows. After a crash, running it again finishes.
func (o Offline) RotateKey(ctx context.Context, settings config.Config, next *secret.Key, skipUnreadable bool) (count int, _ error) {
	dir, inFolder := settings.Home, settings.SecretKey == ""
	if err := dir.CheckUsed(); err != nil {
		return 0, err
	}
	err := withFolder(dir, func() error {
		current, err := keyOf(settings)
		if err != nil {
			return err
		}
		rotation := rekey.Rotation{From: &current, SkipUnreadable: skipUnreadable, Keep: func() error { return nil }}
		if rotation.To, err = nextKey(settings, &current, next); err != nil {
			return err
		}
		if inFolder {
			rotation.Keep = func() error { return dir.KeepNextKey(rotation.To) }
		}
		return o.alone(ctx, settings, "rotate-key", func(ctx context.Context, db *pgxpool.Pool) error {
			err := postgres.Migrate(ctx, db, migrations.Files)
			if err == nil {
				count, err = rotation.Run(ctx, db)
			}
			if err == nil && inFolder {
				err = dir.UseNextKey()
			}
			return err
		})
	})
	return count, err
}

func nextKey(settings config.Config, current, given *secret.Key) (*secret.Key, error) {
	begun, err := settings.Home.NextKey()
	switch {
	case err != nil:
		return nil, err
	case begun != nil && (settings.SecretKey != "" || given != nil && *given != *begun):
		return nil, errors.New("a rotation of the key in the data folder was cut off; finish it first, by running this with no key in the environment or config.toml")
	case begun != nil:
		return begun, nil
	case given != nil && *given == *current:
		return nil, errors.New("FOUNDRY_NEW_SECRET_KEY is the key that is in use already")
	case given != nil:
		return given, nil
	case settings.SecretKey != "":
		return nil, errors.New("the key comes from FOUNDRY_SECRET_KEY or secretKey, so make the next with `openssl rand -base64 32`, " +
			"keep it safe, and give it to this command in FOUNDRY_NEW_SECRET_KEY")
	}
	return new(secret.NewKey()), nil
}
