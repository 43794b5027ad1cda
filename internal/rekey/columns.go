// Package rekey knows where sealed values are stored, and moves them from one secret key to another.
package rekey

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/grant"
	"github.com/foundry-agents/foundry/internal/secret"
)

// Column is one that holds what [secret.Key.Seal] returns. Its name has the word sealed in it.
type Column struct {
	table, name string
	// place is SQL for the place that a row's value is sealed for.
	place string
	// label is SQL for what a person calls the value.
	label string
}

// SavedSettings holds what is saved in the web app.
var SavedSettings = Column{"app_settings", "sealed", `ARRAY['setting', key]`, `'the setting ' || key`}

// RepositorySecrets holds the secrets of repositories.
var RepositorySecrets = Column{
	"repository_secrets", "sealed", `ARRAY[repository_id, name]`,
	`'the secret ' || name || ' of ' || (SELECT full_name FROM repositories r WHERE r.id = repository_id)`,
}

// Columns are all of them.
var Columns = []Column{
	SavedSettings,
	RepositorySecrets,
	{"users", "sealed_grant", `ARRAY['` + grant.Purpose + `', id]`, `'the GitHub grant of ' || coalesce(login, id)`},
}

// ColumnsOf returns those of some tables.
func ColumnsOf(tables []string) []Column {
	return slices.DeleteFunc(slices.Clone(Columns), func(c Column) bool { return !slices.Contains(tables, c.table) })
}

type value struct {
	Sealed []byte
	Place  []string
	Label  string
}

func (c Column) values(ctx context.Context, q postgres.Querier) ([]value, error) {
	rows, err := q.Query(ctx, fmt.Sprintf(`SELECT %s, %s, %s FROM %s WHERE length(%[1]s) > 0 ORDER BY 3`, c.name, c.place, c.label, c.table))
	if err != nil {
		return nil, fmt.Errorf("read %s.%s: %w", c.table, c.name, err)
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[value])
}

// Unreadable names the values in some columns that a key does not open.
func Unreadable(ctx context.Context, q postgres.Querier, key *secret.Key, columns ...Column) (labels []string, _ error) {
	for _, column := range columns {
		values, err := column.values(ctx, q)
		if err != nil {
			return nil, err
		}
		for _, v := range values {
			if _, err := key.Open(v.Sealed, v.Place...); err != nil {
				labels = append(labels, v.Label)
			}
		}
	}
	return labels, nil
}
