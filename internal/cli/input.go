package cli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/foundry-agents/foundry/contracts"
)

// text returns an argument, or stdin if the argument is "-".
func (c *cli) text(ctx context.Context, arg string) (string, error) {
	if arg == "-" {
		data, err := c.readStdin(ctx, contracts.MaxMessageBytes)
		if err != nil {
			return "", err
		}
		// A file that stdin is redirected from has the text still.
		if arg = string(data); !stdinMode(c.Stdin).IsRegular() {
			c.unsent = arg
		}
	}
	return arg, checkUTF8(arg)
}

// checkUTF8 refuses bytes that JSON would replace without a word.
func checkUTF8(text string) error {
	if line := slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { return !utf8.ValidString(line) }); line >= 0 {
		return fmt.Errorf("line %d of the text is not UTF-8; convert it, such as with iconv, or attach it to a message as a file", line+1)
	}
	return nil
}

// readStdin leaves its read behind if ctx ends, since nothing can interrupt one and the program is about to exit.
func (c *cli) readStdin(ctx context.Context, limit int64) ([]byte, error) {
	if isTerminal(c.Stdin) {
		c.notef("Reading your input; end it with Ctrl-D.")
	}
	c.stdinRead = true
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		if data, err = io.ReadAll(io.LimitReader(c.Stdin, limit+1)); int64(len(data)) > limit {
			err = fmt.Errorf("the input is over the limit of %d KiB", limit>>10)
		}
		read <- err
	}()
	select {
	case err := <-read:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// isFed reports whether stdin is a pipe or a file. It is read unasked only for a text that is needed, since a script's may never end.
func isFed(stdin io.Reader) bool {
	mode := stdinMode(stdin)
	return mode.IsRegular() || mode.Type() == fs.ModeNamedPipe
}

func stdinMode(stdin io.Reader) fs.FileMode {
	if file, ok := stdin.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info.Mode()
		}
	}
	return fs.ModeIrregular
}
