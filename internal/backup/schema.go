package backup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/migrations"
)

// passing are the tables whose rows are left out: they describe the servers that were running, or are a cache.
var passing = []string{"nodes", "app_drains", "task_watchers", "github_cache"}

// tablesOf returns the version of a database's schema, and those of its tables that are Foundry's. The ones with sealed values come
// as early as their references allow, so that a restore finds a wrong key before it has loaded much.
func tablesOf(ctx context.Context, q postgres.Querier) (int64, []Table, error) {
	version, err := postgres.SchemaVersion(ctx, q, migrations.Files)
	if err != nil {
		return 0, nil, err
	}
	type found struct {
		Name             string
		Columns, Parents []string
	}
	rows, _ := q.Query(ctx, `
		SELECT name,
			ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass(name) AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
			ARRAY(SELECT relname::text FROM pg_constraint c JOIN pg_class p ON p.oid = confrelid WHERE conrelid = to_regclass(name) AND confrelid <> conrelid)
		FROM (SELECT tablename::text AS name FROM pg_tables WHERE schemaname = current_schema() AND tablename = ANY ($1)) own ORDER BY name`, migrations.Declared("TABLE", version))
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[found])
	if err != nil {
		return 0, nil, fmt.Errorf("list the tables: %w", err)
	}
	var (
		ordered []Table
		seen    = map[string]bool{}
		visit   func(found)
	)
	visit = func(t found) {
		if seen[t.Name] {
			return
		}
		seen[t.Name] = true
		for _, other := range all {
			if slices.Contains(t.Parents, other.Name) {
				visit(other)
			}
		}
		ordered = append(ordered, Table{Name: t.Name, Columns: t.Columns})
	}
	for _, sealedOnly := range []bool{true, false} {
		for _, t := range all {
			if !sealedOnly || (Table{Columns: t.Columns}).isSealed() {
				visit(t)
			}
		}
	}
	return version, ordered, nil
}

// target is the table with its columns, as COPY takes them.
func (t Table) target() string { return quoted(t.Name) + " (" + quoted(t.Columns...) + ")" }

func namesOf(tables []Table) []string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Name
	}
	return names
}

func quoted(names ...string) string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(all, ", ")
}

// settle makes the text of values the same on every server, and lifts the limits that a long copy would meet.
const settle = `
	SET LOCAL client_encoding = 'UTF8'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres'; SET LOCAL TimeZone = 'UTC';
	SET LOCAL bytea_output = 'hex'; SET LOCAL extra_float_digits = 3;
	SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`
