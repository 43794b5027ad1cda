package server

import (
	"context"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"
)

// WithReads migrates a database, and gives use its API with no actor behind it, so that nothing changes while it is read.
func WithReads(ctx context.Context, options Options, use func(http.Handler)) error {
	r := run{id: "reads", fail: func(error) {}}
	return withDatabase(ctx, options.Config, r, options.Log, func(db *pgxpool.Pool) error {
		n, err := newNode(ctx, options, r, db)
		if err == nil {
			defer n.stop()
			use(n.handler())
		}
		return err
	})
}
