package repository

import (
	"context"
	"slices"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/table"
)

// Secret is a secret as it is stored. The actor never has its value.
type Secret struct {
	RepositoryID contracts.RepositoryID
	contracts.Secret
	Sealed []byte
}

var secrets = table.New[Secret]("repository_secrets", "repository_id, name")

// Secrets reads a repository's secrets, by name.
func Secrets(ctx context.Context, q postgres.Querier, id contracts.RepositoryID) ([]Secret, error) {
	return secrets.All(ctx, q, "WHERE repository_id = $1 ORDER BY name", id)
}

// SealSecret encrypts the value of a [message.SetSecret].
func SealSecret(key *secret.Key, id contracts.RepositoryID, name, value string) []byte {
	return key.Seal(value, string(id), name)
}

// Open returns the value.
func (s Secret) Open(key *secret.Key) (string, error) {
	value, err := key.Open(s.Sealed, string(s.RepositoryID), s.Name)
	if err != nil {
		return "", contracts.Problemf(contracts.CodeConflict,
			"the repository's secret %s cannot be read, since %v; restore the server's secret key, or run `foundry secret set` or `foundry secret remove`", s.Name, err)
	}
	return value, nil
}

func secretsBeforeSet(ctx context.Context, q postgres.Querier, c message.SetSecret) ([]Secret, error) {
	return Secrets(ctx, q, c.RepositoryID)
}

func (s *state) setSecret(step *kernel.Step, c message.SetSecret, stored []Secret) (contracts.Secret, error) {
	if err := s.checkNotRemoved(); err != nil {
		return contracts.Secret{}, err
	}
	next := Secret{RepositoryID: s.ID, Secret: contracts.Secret{Name: c.Name, UpdatedAt: step.Now}, Sealed: c.Sealed}
	count, size := 1, len(c.Sealed)
	for _, other := range stored {
		if other.Name == c.Name {
			next.SetupOnly = other.SetupOnly
		} else {
			count, size = count+1, size+len(other.Sealed)
		}
	}
	if count > contracts.MaxSecrets || size > contracts.MaxTotalSecretBytes {
		return contracts.Secret{}, contracts.Problemf(contracts.CodeConflict,
			"a repository has at most %d secrets, of %d KiB in all; remove one first", contracts.MaxSecrets, contracts.MaxTotalSecretBytes>>10)
	}
	if c.SetupOnly != nil {
		next.SetupOnly = *c.SetupOnly
	}
	step.Save(secrets.Put(next))
	detail := c.Name
	if next.SetupOnly {
		detail += ", for setup only"
	}
	step.Send(message.DropSnapshots{RepositoryID: s.ID})
	s.record(step, contracts.ActionSetSecret, detail)
	return next.Secret, nil
}

func secretsBeforeRemove(ctx context.Context, q postgres.Querier, c message.RemoveSecret) ([]Secret, error) {
	return Secrets(ctx, q, c.RepositoryID)
}

func (s *state) removeSecret(step *kernel.Step, c message.RemoveSecret, stored []Secret) (contracts.Secret, error) {
	i := slices.IndexFunc(stored, func(other Secret) bool { return other.Name == c.Name })
	if i < 0 {
		return contracts.Secret{}, contracts.Problemf(contracts.CodeNotFound,
			"%s has no secret %s; `foundry secret list --repo %[1]s` shows those that it has", s.FullName, c.Name)
	}
	step.Write(`DELETE FROM repository_secrets WHERE repository_id = $1 AND name = $2`, s.ID, c.Name)
	step.Send(message.DropSnapshots{RepositoryID: s.ID})
	s.record(step, contracts.ActionRemoveSecret, c.Name)
	return stored[i].Secret, nil
}
