package filetool

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

// maxShownMatch is how much of a line grep prints.
const maxShownMatch = 300

func glob(request guestapi.Glob, out *bufio.Writer) error {
	root, pattern := request.Path, strings.TrimPrefix(request.Pattern, "./")
	if filepath.IsAbs(pattern) {
		root, pattern = doublestar.SplitPattern(pattern)
	}
	files, err := matching(root, pattern)
	if err != nil {
		return err
	}
	for _, file := range files[:min(len(files), request.MaxFiles)] {
		fmt.Fprintln(out, file)
	}
	switch {
	case len(files) == 0:
		fmt.Fprintln(out, "No files match.")
	case len(files) > request.MaxFiles:
		fmt.Fprintf(out, "[%d more files match; narrow the pattern]\n", len(files)-request.MaxFiles)
	}
	return nil
}

func grep(request guestapi.Grep, out *bufio.Writer) error {
	pattern, err := regexp.Compile(request.Pattern)
	if err != nil {
		return fmt.Errorf("%w; the syntax is RE2", err)
	}
	files := []string{request.Path}
	if _, err := regularFile(request.Path); err != nil {
		include := strings.TrimPrefix(request.Include, "./")
		if !strings.Contains(request.Include, "/") {
			include = filepath.Join("**", include)
		}
		if files, err = matching(request.Path, include); err != nil {
			return err
		}
	}
	found, reader := 0, bufio.NewReaderSize(nil, maxLineBytes)
	for _, file := range files {
		number := 0
		// A file that is binary or cannot be read has no lines to match.
		for line, err := range lines(file, reader) {
			if number++; err != nil || !pattern.Match(line) {
				continue
			}
			if found++; found > request.MaxLines {
				fmt.Fprintln(out, "[more lines match; narrow the search]")
				return nil
			}
			fmt.Fprintf(out, "%s:%d:%s\n", file, number, shorten(line, maxShownMatch))
		}
	}
	if found == 0 {
		fmt.Fprintln(out, "No lines match.")
	}
	return nil
}

// matching returns, in order, the files under root whose path from there matches pattern.
func matching(root, pattern string) ([]string, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%q is not a valid glob", pattern)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s", root)
	}
	var files []string
	for _, name := range list(root) {
		if !doublestar.MatchUnvalidated(pattern, name) {
			continue
		}
		// The index also lists files that have been deleted.
		file := filepath.Join(root, name)
		if _, err := os.Lstat(file); err == nil {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// list asks git for the files under root. Outside a repository, or in a folder
// that git ignores whole, it takes all that it can read.
func list(root string) (names []string) {
	git := exec.Command("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	git.Dir = root
	if listed, err := git.Output(); err == nil && len(listed) > 0 {
		return strings.Split(strings.TrimSuffix(string(listed), "\x00"), "\x00")
	}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return names
}
