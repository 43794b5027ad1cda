package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/secret"
)

type rotated struct {
	Values int `json:"values"`
	// KeyFile is empty if the key is a setting.
	KeyFile string `json:"keyFile,omitempty"`
}

func (c *cli) rotateKeyCommand() *cobra.Command {
	var (
		flags          config.Flags
		skipUnreadable bool
	)
	command := c.local("rotate-key", "Encrypt all that a stopped server has stored with a new secret key", func(ctx context.Context, _ []string) error {
		flags.Home = c.home
		settings, err := config.Load(flags, c.Getenv)
		if err != nil {
			return err
		}
		next, err := c.newSecretKey()
		if err != nil {
			return err
		}
		var result rotated
		if result.Values, err = c.Offline.RotateKey(ctx, settings, next, skipUnreadable); err != nil {
			return err
		}
		step := "Set FOUNDRY_SECRET_KEY or secretKey to it before you start the server."
		if settings.SecretKey == "" {
			result.KeyFile = settings.Home.Path("secret.key")
			step = fmt.Sprintf("It is in %s; back that up, and start the server.", result.KeyFile)
		}
		return show(c, result, func(r rotated) [][]string {
			return [][]string{
				{fmt.Sprintf("The stored values (%d) are encrypted with the new key. %s", r.Values, step)},
				{"API tokens go on working. Browsers have to sign in again, and links to previews have ended."},
			}
		})
	})
	command.Long = command.Short + ".\n\nRun it with the server's settings. The new key is generated, or taken from FOUNDRY_NEW_SECRET_KEY.\nIf it is cut off, run it again."
	command.Flags().StringVar(&flags.DatabaseURL, "database-url", "", "the server's PostgreSQL, if it is given one by this flag")
	command.Flags().BoolVar(&skipUnreadable, "skip-unreadable", false, "go on though some values are encrypted with a key that is lost")
	return command
}

// newSecretKey returns nil if none is given.
func (c *cli) newSecretKey() (*secret.Key, error) {
	text := strings.TrimSpace(c.Getenv("FOUNDRY_NEW_SECRET_KEY"))
	if text == "" {
		return nil, nil
	}
	key, err := secret.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("FOUNDRY_NEW_SECRET_KEY is not valid: %w", err)
	}
	return &key, nil
}
