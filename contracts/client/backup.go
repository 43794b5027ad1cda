package client

import (
	"context"
	"io"
	"net/http"
)

// Backup streams a backup of all that the server stores, for the caller to close. One that breaks off ends with an error.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	return c.send(ctx, http.MethodGet, "/v1/backup", nil)
}
