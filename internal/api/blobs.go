package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/blob"
)

type uploadInput struct {
	RepositoryPath
	RawBody []byte `contentType:"application/octet-stream"`
}

type blobInput struct {
	TaskPath
	Digest string `path:"digest" pattern:"^[0-9a-f]{64}$" doc:"What follows blob://sha256/ in the reference."`
}

func (a *api) blobRoutes() {
	upload := answering(http.StatusCreated,
		operation(http.MethodPost, "/v1/repositories/{repository}/uploads", "upload", "Upload a file to attach to a prompt or a message"),
		"The body is the file, of 10 MiB at most. For a day, you can name it in `attachments`.")
	upload.MaxBodyBytes = contracts.MaxAttachmentBytes
	route(a, contracts.RoleMember, upload, a.upload)
	download := operation(http.MethodGet, "/v1/tasks/{task}/blobs/{digest}", "getBlob", "Download an attachment, or the whole of a long message or output")
	download.Responses = streamedBytes(binaryType)
	route(a, contracts.RoleViewer, download, a.getBlob)
}

func (a *api) upload(ctx context.Context, c call, in *uploadInput) (*body[contracts.Upload], error) {
	ref, err := blob.Uploads{DB: a.DB, By: c.Author}.Put(ctx, in.RawBody)
	if err == nil && ref == "" {
		err = contracts.Problemf(contracts.CodeTooLarge, "you have uploaded %d GiB in a day, which is the limit; try again later", blob.MaxValuesBytes>>30)
	}
	return respond(contracts.Upload{Blob: ref, Size: len(in.RawBody)}, err)
}

// withAttachments returns a message's text with a line for each attachment. By those lines the session claims the uploads.
func (a *api) withAttachments(ctx context.Context, c call, text string, attachments []contracts.Attachment) (string, error) {
	if len(attachments) == 0 {
		return text, nil
	}
	if len(attachments) > contracts.MaxAttachments {
		return "", invalid("there are %d attachments, and the limit is %d; put them in one archive", len(attachments), contracts.MaxAttachments)
	}
	refs := make([]contracts.BlobRef, len(attachments))
	for i, attachment := range attachments {
		refs[i] = attachment.Blob
	}
	held, err := blob.Uploads{DB: a.DB, By: c.Author}.Held(ctx, refs)
	if err != nil {
		return "", err
	}
	lines := []string{strings.TrimRight(text, "\n"), ""}
	for _, attachment := range attachments {
		switch {
		case strings.Contains(attachment.Name, contracts.BlobScheme):
			return "", invalid("the name %q holds a reference; give the file's own name", attachment.Name)
		case !slices.Contains(held, attachment.Blob):
			return "", invalid("the attachment %q has not been uploaded by you in the last day; upload it first", attachment.Name)
		}
		lines = append(lines, fmt.Sprintf("Attached %q: %s", attachment.Name, attachment.Blob))
	}
	return strings.Join(lines, "\n"), nil
}

func (a *api) getBlob(ctx context.Context, _ call, in *blobInput) (*huma.StreamResponse, error) {
	ref := contracts.BlobScheme + in.Digest
	reader, err := blob.Open(ctx, a.DB, in.Task, blob.ID(ref))
	if errors.Is(err, blob.ErrNotFound) {
		err = contracts.Problemf(contracts.CodeNotFound, "%s has no %s; a task has only the values that its own transcript cites, and once it is archived, only for as long as the server's retention says", in.Task, ref)
	}
	if err != nil {
		return nil, err
	}
	return a.download(binaryType, reader.Size, io.NopCloser(reader)), nil
}
