package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/blob"
)

const (
	// binaryType keeps a browser from running what an agent wrote.
	binaryType = "application/octet-stream"
	linesType  = "application/x-ndjson"
)

// streamed describes an answer that its handler writes itself.
func streamed(contentType string, schema *huma.Schema) map[string]*huma.Response {
	return map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{contentType: {Schema: schema}}}}
}

func streamedBytes(contentType string) map[string]*huma.Response {
	return streamed(contentType, &huma.Schema{Type: huma.TypeString, Format: "binary"})
}

func streamedLines[Line any](a *api) map[string]*huma.Response {
	return streamed(linesType, a.rest.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Line](), true, ""))
}

// beginLines returns what sends one line of JSON at once.
func beginLines[Line any](response huma.Context) (send func(Line) error) {
	_, w := humago.Unwrap(response)
	w.Header().Set("Content-Type", linesType)
	return func(line Line) error {
		return errors.Join(json.NewEncoder(w).Encode(line), http.NewResponseController(w).Flush())
	}
}

func blobRoute[I input](a *api, op huma.Operation, contentType string, open func(context.Context, *I) (*blob.Reader, error)) {
	op.Responses = streamedBytes(contentType)
	route(a, contracts.RoleViewer, op, func(ctx context.Context, _ call, in *I) (*huma.StreamResponse, error) {
		reader, err := open(ctx, in)
		if err != nil {
			return nil, err
		}
		return a.download(contentType, reader.Size, io.NopCloser(reader)), nil
	})
}

// download sends content, whose size is -1 if it is not known.
func (a *api) download(contentType string, size int64, content io.ReadCloser) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(response huma.Context) {
		defer content.Close()
		response.SetHeader("Content-Type", contentType)
		if size >= 0 {
			response.SetHeader("Content-Length", strconv.FormatInt(size, 10))
		}
		if _, err := io.Copy(response.BodyWriter(), content); err != nil && response.Context().Err() == nil {
			a.Log.WarnContext(response.Context(), "a download broke off", "task", response.Param("task"), "error", err)
			// A broken connection keeps the client from taking the part for the whole.
			panic(http.ErrAbortHandler)
		}
	}}
}
