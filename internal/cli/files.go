package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

// fileContent is what `task cat --json` prints. It has Text for UTF-8, and otherwise Base64.
type fileContent struct {
	Path   string  `json:"path"`
	Text   *string `json:"text,omitempty"`
	Base64 []byte  `json:"base64,omitempty"`
}

func (c *cli) filesCommand() *cobra.Command {
	var recursive bool
	command := c.remote("files TASK [FOLDER]", "List a folder of the task's checkout", func(ctx context.Context, api *client.Client, args []string) error {
		var folder string
		if len(args) > 1 {
			folder = args[1]
		}
		entries := []contracts.FileEntry{}
		for entry, err := range api.Files(ctx, contracts.TaskID(args[0]), folder, recursive) {
			if err != nil {
				return err
			}
			entries = append(entries, entry)
		}
		return showList(c, entries, "The checkout has no files.", []string{"KIND", "SIZE", "PATH"}, func(entry contracts.FileEntry) []string {
			if entry.Kind == contracts.KindDirectory || entry.Kind == contracts.KindSubmodule {
				return []string{string(entry.Kind), "", entry.Path}
			}
			return []string{string(entry.Kind), strconv.FormatInt(entry.Size, 10), entry.Path}
		})
	})
	command.Flags().BoolVarP(&recursive, "recursive", "r", false, "list all files below the folder")
	return command
}

func (c *cli) catCommand() *cobra.Command {
	return c.remote("cat TASK PATH", "Print a file of the task's checkout", func(ctx context.Context, api *client.Client, args []string) error {
		id := contracts.TaskID(args[0])
		file, err := inCheckout(ctx, c, api, id, func() (io.ReadCloser, error) { return api.OpenFile(ctx, id, args[1]) })
		if err != nil {
			return err
		}
		defer file.Close()
		if !c.json {
			return c.passOn(file)
		}
		data, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		if utf8.Valid(data) {
			return printJSON(c, fileContent{Path: args[1], Text: new(string(data))})
		}
		return printJSON(c, fileContent{Path: args[1], Base64: data})
	})
}

// passOn prints every byte as it is, unless a person is reading.
func (c *cli) passOn(content io.Reader) error {
	if !isTerminal(c.Stdout) {
		_, err := io.Copy(c.results(), content)
		return err
	}
	in, out := bufio.NewReader(content), bufio.NewWriter(c.results())
	for {
		r, _, err := in.ReadRune()
		if err == nil {
			_, err = out.WriteString(plain.Printable(string(r)))
		}
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return errors.Join(err, out.Flush())
		}
	}
}
