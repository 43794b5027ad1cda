package pullrequest

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/markdown"
)

const (
	// evidenceHeading is Foundry's alone: a line of a model's that reads like it is dropped.
	evidenceHeading = "Recorded by Foundry"
	maxCommandBytes = 500
)

// evidence is the block that shows a run of the verify command, or "" without one. It leaves the output out, which may be private.
func evidence(run *contracts.Verification) string {
	if run == nil {
		return ""
	}
	verdict := "**" + run.Outcome() + "**"
	if run.Error == "" {
		verdict += fmt.Sprintf(", in %d s", run.Seconds)
	}
	block := fmt.Sprintf("\n---\n\n### %s\n\nThe repository's verify command %s.\n\nCommit: %s\n\n%s\n",
		evidenceHeading, verdict, run.Commit, markdown.Fenced(markdown.Unmarked(markdown.Clip(run.Command, maxCommandBytes))))
	if run.Changed {
		block += "\n**HEAD or tracked files changed while it ran**, so the result may not hold for that commit.\n"
	}
	return block + "\n<sub>This is what the sandbox reported. No model wrote it.</sub>\n"
}

// withoutImitations drops each line that has the evidence's heading in it, however that is dressed.
func withoutImitations(prose string) string {
	var kept strings.Builder
	for line := range strings.Lines(prose) {
		if !strings.Contains(letters(line), letters(evidenceHeading)) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

var linkTarget = regexp.MustCompile(`\]\([^)]*\)`)

// letters is roughly what a reader sees of Markdown.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(html.UnescapeString(linkTarget.ReplaceAllString(text, ""))))
}
