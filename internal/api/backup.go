package api

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/contracts"
)

const (
	backupType = "application/zip"
	// backupStall is how long a caller may read nothing. Meanwhile its snapshot keeps the database from reusing space.
	backupStall = 5 * time.Minute
)

var errStalled = errors.New("the caller has stopped reading")

func (a *api) backupRoute() {
	op := answering(http.StatusOK, operation(http.MethodGet, "/v1/backup", "getBackup", "Download a backup of all that is stored"),
		"Only the server's owner can. `foundry restore` takes it. It does not hold the secret key.")
	op.Responses = streamedBytes(backupType)
	route(a, contracts.RoleAdmin, op, func(ctx context.Context, _ call, _ *settingsInput) (*huma.StreamResponse, error) {
		r, w := io.Pipe()
		go func() { w.CloseWithError(a.Backup(ctx, w)) }()
		content := &attended{buffer: bufio.NewReader(r), pipe: r, stall: time.AfterFunc(backupStall, func() { r.CloseWithError(errStalled) })}
		// What fails at the start can still be answered with its cause.
		if _, err := content.buffer.Peek(1); err != nil {
			return nil, errors.Join(err, content.Close())
		}
		return a.download(backupType, -1, content), nil
	})
}

// attended is a pipe that breaks if it is not read.
type attended struct {
	buffer *bufio.Reader
	pipe   *io.PipeReader
	stall  *time.Timer
}

func (a *attended) Read(p []byte) (int, error) {
	a.stall.Reset(backupStall)
	return a.buffer.Read(p)
}

func (a *attended) Close() error {
	a.stall.Stop()
	return a.pipe.Close()
}
