package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	// mention finds a command in backquotes, with or without the program's name, or as a line of an example.
	mention = regexp.MustCompile("(?m)(?:`foundry |^ *foundry |`((?:task|session|repo|org|model|agent|secret|token|delivery) ))([a-z][^`\"|#\n]*)")
	verb    = regexp.MustCompile(`^[a-z][a-z-]*$`)
	tree    = os.DirFS("../..")
)

func TestEveryCommandThatAMessageOrAPageNamesExists(t *testing.T) {
	t.Parallel()
	root, found := (&cli{}).root(), 0
	for name, text := range readTree(t, func(name string) bool { return path.Ext(name) == ".go" || path.Ext(name) == ".md" }) {
		for _, match := range mention.FindAllStringSubmatch(text, -1) {
			found++
			if word := unknownWord(root, strings.Fields(match[1]+match[2])); word != "" {
				t.Errorf("%s names %q, which has no %s", name, match[1]+match[2], word)
			}
		}
	}
	if found == 0 {
		t.Fatal("no command was found")
	}
}

// readTree returns the wanted files by their paths. It leaves out tests, hidden folders and what is built or downloaded.
func readTree(t *testing.T, wanted func(name string) bool) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || entry.Name() == "dist"):
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go") || !wanted(name):
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		files[name] = string(text)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files were read: %v", len(files), err)
	}
	return files
}

// unknownWord returns the first verb or flag of a command line that does not exist.
func unknownWord(command *cobra.Command, words []string) string {
	for ; len(words) > 0 && command.HasSubCommands() && verb.MatchString(words[0]); words = words[1:] {
		i := slices.IndexFunc(command.Commands(), func(sub *cobra.Command) bool { return sub.Name() == words[0] })
		if i < 0 {
			return words[0]
		}
		command = command.Commands()[i]
	}
	for _, word := range words {
		if word == "--" {
			break
		}
		word, _, _ = strings.Cut(strings.Trim(word, "[]"), "=")
		if flag, ok := strings.CutPrefix(word, "--"); ok && flag != "help" && command.Flag(flag) == nil {
			return word
		}
	}
	return ""
}
