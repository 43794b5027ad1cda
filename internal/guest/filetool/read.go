package filetool

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// maxLineBytes is how much of a line is read; the rest is skipped.
	maxLineBytes = 1 << 20
	// maxShownLine is how much of a line read prints.
	maxShownLine = 4000
	// sniffBytes is how far git too looks for the NUL that marks a binary file.
	sniffBytes = 8000
)

var errBinary = errors.New("is a binary file")

func read(request guestapi.ReadFile, out *bufio.Writer) error {
	number, shown, size := 0, 0, 0
	for line, err := range lines(request.Path, bufio.NewReaderSize(nil, maxLineBytes)) {
		if err != nil {
			return err
		}
		if number++; number < request.FirstLine {
			continue
		}
		text := fmt.Sprintf("%6d\t%s\n", number, shorten(line, maxShownLine))
		if size += len(text); shown == request.MaxLines || size > request.MaxBytes {
			fmt.Fprintf(out, "[the file goes on; read on with offset %d]\n", number)
			return nil
		}
		fmt.Fprint(out, text)
		shown++
	}
	switch {
	case number == 0:
		fmt.Fprintln(out, "[the file is empty]")
	case shown == 0:
		return fmt.Errorf("%s has only %d lines", request.Path, number)
	}
	return nil
}

// lines yields a text file's lines without their endings, each valid until the
// next. A line that is longer than the reader's buffer is cut.
func lines(path string, reader *bufio.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if _, err := regularFile(path); err != nil {
			yield(nil, err)
			return
		}
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		reader.Reset(file)
		if start, _ := reader.Peek(sniffBytes); bytes.IndexByte(start, 0) >= 0 {
			yield(nil, fmt.Errorf("%s %w", path, errBinary))
			return
		}
		for midLine := false; ; {
			line, cut, err := reader.ReadLine()
			if errors.Is(err, io.EOF) || (!midLine && !yield(line, err)) || err != nil {
				return
			}
			midLine = cut
		}
	}
}
