package pullrequest

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/markdown"
)

// Together these keep a body under GitHub's 65,536 characters.
const (
	maxSummaryBytes = 12 << 10
	maxPromptBytes  = 8 << 10
	maxListedFiles  = 30
	maxPathBytes    = 200
)

// body is what goes into our part of a pull request's body.
type body struct {
	// issue is the one to close, if any.
	issue int
	// account is a model's, and template the repository's if no model has filled it in.
	account, template string
	files             []contracts.ChangedFile
	prompt            string
	// link leads to the task, if anything does.
	link string
}

// String shows paths and the prompt as code, so that they mention nobody and close no issue.
func (b body) String() string {
	var paragraphs []string
	add := func(wanted bool, format string, args ...any) {
		if wanted {
			paragraphs = append(paragraphs, fmt.Sprintf(format, args...))
		}
	}
	account, stat := tamed(b.account, maxSummaryBytes-len(b.template)), contracts.StatOf(b.files)
	add(b.issue != 0, "Closes #%d", b.issue)
	add(account != "", "%s\n\n<sub>A model wrote the text above.</sub>", account)
	add(b.template != "", "%s", b.template)
	add(true, "**Files changed: %d** (+%d −%d)\n\n%s", stat.ChangedFiles, stat.Additions, stat.Deletions, markdown.Fenced(fileList(b.files)))
	add(true, "<details><summary>The task given to Foundry</summary>\n\n%s\n\n</details>", markdown.Fenced(markdown.Clip(b.prompt, maxPromptBytes)))
	add(b.link != "", "[Open the task in Foundry](%s)", b.link)
	return markdown.Unmarked(strings.Join(paragraphs, "\n\n"))
}

// A comment at the start of a line is one of ours, or a template's advice.
var commentLines = regexp.MustCompile(`(?ms)^[ \t]*<!--.*?-->[ \t]*`)

// tamed returns a model's text such that it does nothing on GitHub, and cannot pass for the evidence or hide it.
func tamed(account string, limit int) string {
	account = withoutImitations(commentLines.ReplaceAllString(normalized(account), ""))
	return markdown.Quiet(markdown.Clip(strings.TrimSpace(account), limit))
}

func fileList(files []contracts.ChangedFile) string {
	var list strings.Builder
	for _, file := range files[:min(len(files), maxListedFiles)] {
		path := file.Path
		if file.OldPath != "" {
			path = file.OldPath + " → " + path
		}
		if strings.ContainsFunc(path, unicode.IsControl) {
			path = fmt.Sprintf("%q", path)
		}
		fmt.Fprintf(&list, "%-8s  %s\n", file.Status, markdown.Clip(path, maxPathBytes))
	}
	if more := len(files) - maxListedFiles; more > 0 {
		fmt.Fprintf(&list, "and %d more\n", more)
	}
	return list.String()
}
