package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/storeddiff"
)

type fileVersionInput struct {
	DiffPath
	Path string             `query:"path" doc:"The file's path as the diff lists it, or its path before a rename."`
	Side contracts.DiffSide `query:"side" enum:"before,after" default:"after"`
}

func (a *api) versionRoute() {
	op := answering(http.StatusOK, operation(http.MethodGet, "/v1/tasks/{task}/diff/content", "getFileVersion", "Download a changed file as it is before or after the stored diff"),
		"Of 16 MiB at most. Images are stored with the diff; any other file is read from the sandbox, and may wake it. A file in Git LFS gives its content.")
	op.Responses = streamedBytes(binaryType)
	route(a, contracts.RoleViewer, op, a.getFileVersion)
}

func (a *api) getFileVersion(ctx context.Context, _ call, in *fileVersionInput) (*huma.StreamResponse, error) {
	if in.Path == "" {
		return nil, invalid("name the file with the parameter path")
	}
	ref, err := a.storedDiff(ctx, in.DiffPath)
	if err != nil {
		return nil, err
	}
	version, stored, err := storeddiff.FileVersion(ctx, a.DB, in.Task, ref, in.Path, in.Side)
	if err != nil {
		return nil, err
	}
	if stored != nil {
		return a.download(binaryType, stored.Size, io.NopCloser(stored)), nil
	}
	data, err := a.readVersion(ctx, in.Task, version)
	return a.download(binaryType, int64(len(data)), io.NopCloser(bytes.NewReader(data))), err
}

func (a *api) readVersion(ctx context.Context, task contracts.TaskID, version sandbox.Version) ([]byte, error) {
	box, err := a.checkoutOf(ctx, task)
	if err != nil {
		return nil, err
	}
	contents, err := box.ReadVersions(ctx, sandbox.VersionLimits{Each: contracts.MaxFileVersionBytes, All: contracts.MaxFileVersionBytes, Download: true}, version)
	if err != nil {
		return nil, fileProblem(err)
	}
	switch contents[0].Lack {
	case sandbox.LackSpace:
		return nil, contracts.Problemf(contracts.CodeTooLarge,
			"%q is over the limit of %d MiB; `foundry task cat` reads it as it is now", version.Path, contracts.MaxFileVersionBytes>>20)
	case sandbox.LackLFS:
		return nil, contracts.Problemf(contracts.CodeUpstream, "%q is in Git LFS, and the sandbox could not download that version", version.Path)
	case sandbox.LackFile:
		return nil, contracts.Problemf(contracts.CodeNotFound,
			"the sandbox has no such version of %q: it is a submodule, or the sandbox has been rebuilt since; the diff still shows its changes", version.Path)
	}
	return contents[0].Data, nil
}
