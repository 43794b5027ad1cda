package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

// attachments is the paths of the files that go with a prompt or a message.
type attachments []string

func (a *attachments) flag(command *cobra.Command) *cobra.Command {
	command.Flags().StringArrayVar((*[]string)(a), "attach", nil, "give the agent this `file`, outside the checkout; may be repeated")
	return command
}

func (a *attachments) upload(ctx context.Context, api *client.Client, repository string) (uploaded []contracts.Attachment, _ error) {
	for _, path := range *a {
		content, err := readAttachment(path)
		if err != nil {
			return nil, err
		}
		attachment, err := api.Attach(ctx, repository, filepath.Base(path), content)
		if err != nil {
			return nil, fmt.Errorf("attach %s: %w", path, err)
		}
		uploaded = append(uploaded, attachment)
	}
	return uploaded, nil
}

func (a *attachments) uploadFor(ctx context.Context, api *client.Client, id contracts.TaskID) ([]contracts.Attachment, error) {
	if len(*a) == 0 {
		return nil, nil
	}
	task, err := api.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.upload(ctx, api, string(task.RepositoryID))
}

func readAttachment(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, contracts.MaxAttachmentBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) == 0:
		return nil, fmt.Errorf("%s is empty, so there is nothing to attach", path)
	case len(content) > contracts.MaxAttachmentBytes:
		return nil, fmt.Errorf("%s is over the limit of %d MiB for an attachment; compress it, or send a part", path, contracts.MaxAttachmentBytes>>20)
	}
	return content, nil
}

// blobResult is what `task blob --json` prints. The content is in base64.
type blobResult struct {
	Blob    contracts.BlobRef `json:"blob"`
	Content []byte            `json:"content"`
}

func (c *cli) blobCommand() *cobra.Command {
	return c.remote("blob TASK REFERENCE", "Print an attachment, or the whole of a long message or output", c.blob)
}

func (c *cli) blob(ctx context.Context, api *client.Client, args []string) error {
	result := blobResult{Blob: contracts.BlobRef(args[1])}
	if !strings.HasPrefix(args[1], contracts.BlobScheme) {
		return fmt.Errorf("%q is no reference; `foundry session log` shows them, as %s…", args[1], contracts.BlobScheme)
	}
	body, err := api.Blob(ctx, contracts.TaskID(args[0]), result.Blob)
	if err != nil {
		return err
	}
	defer body.Close()
	if result.Content, err = io.ReadAll(body); err != nil {
		return err
	}
	if c.json {
		return printJSON(c, result)
	}
	if isTerminal(c.Stdout) {
		result.Content = []byte(plain.Printable(string(result.Content)))
	}
	_, err = c.Stdout.Write(result.Content)
	return err
}
