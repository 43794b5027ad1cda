package rest

import (
	"bytes"
	"context"
	"mime/multipart"
	"net/http"
)

// Upload posts a form whose field "file" has a name and content. It is repeated as any request that is safe to repeat.
func (c *Client) Upload(ctx context.Context, path, name string, content []byte) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	// A buffer takes every write.
	file, _ := form.CreateFormFile("file", name)
	_, _ = file.Write(content)
	_ = form.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address(path), &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	response, err := c.Send(request, false)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
