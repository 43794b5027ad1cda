package checkout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/blob"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

func (j *job) base() sandbox.Base { return sandbox.Base{Branch: j.BaseBranch, Commit: j.BaseCommit} }

func (j *job) capture(ctx context.Context) error {
	_, err := j.storeDiff(ctx)
	return err
}

func (j *job) preserve(ctx context.Context) error {
	snapshot, err := j.storeDiff(ctx)
	if j.report.Gone = errors.Is(err, sandbox.ErrGone); j.report.Gone {
		return nil
	}
	if err != nil {
		return err
	}
	j.report.Bundle, err = j.store(ctx, "bundle", func(w io.Writer) error { return j.sandbox.WriteBundle(ctx, j.base(), snapshot, w) })
	return err
}

func (j *job) storeDiff(ctx context.Context) (sandbox.Snapshot, error) {
	snapshot, err := j.sandbox.Snapshot(ctx, j.base())
	if err != nil || (snapshot.Tree == j.DiffTree && snapshot.BaseCommit == j.DiffBase) {
		return snapshot, err
	}
	files, err := j.sandbox.ChangedFiles(ctx, snapshot)
	if err != nil {
		return snapshot, err
	}
	diff := &message.StoredDiff{DiffStat: contracts.StatOf(files), DiffBase: snapshot.BaseCommit, DiffTree: snapshot.Tree}
	diff.FilesBlob, err = j.store(ctx, "list of files", func(w io.Writer) error {
		lines := json.NewEncoder(w)
		for _, file := range files {
			if err := lines.Encode(file); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return snapshot, err
	}
	diff.PatchBlob, err = j.store(ctx, "patch", func(w io.Writer) error { return j.sandbox.WritePatch(ctx, snapshot, w) })
	j.report.Diff = diff
	return snapshot, err
}

func (j *job) store(ctx context.Context, what string, write func(io.Writer) error) (blob.ID, error) {
	id, err := blob.Put(ctx, j.DB, j.TaskID, blobOwner, write)
	if err != nil {
		return "", fmt.Errorf("store the %s: %w", what, err)
	}
	return id, nil
}
