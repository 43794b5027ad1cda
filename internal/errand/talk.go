// Package errand puts into words what GitHub calls for: it tells a mention from
// other text, writes the agent's message for one or for a review, and finds the
// agent's answers. Only the words of whoever asks are given as a request. All
// other text is quoted.
package errand

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/markdown"
)

// Talk is an issue or a pull request with all that has been said in it.
type Talk struct {
	// Handle is what follows the @ of a mention.
	Handle       string
	Issue        github.Issue
	Comments     []github.Writing
	LineComments []github.LineComment
}

// mentions finds each @name that is no part of an address, and no team or package.
var mentions = regexp.MustCompile(`(?:^|[^\pL\pN_@/\\.-])(@[\pL\pN_-]+/?)`)

// Addresses reports whether a person's text mentions Foundry, other than in a quotation or in code.
func (t Talk) Addresses(said github.Writing) bool {
	if said.Author.Bot || markdown.IsMarked(said.Body) {
		return false
	}
	var places []int
	for _, match := range mentions.FindAllStringSubmatchIndex(said.Body, -1) {
		if strings.EqualFold(said.Body[match[2]+1:match[3]], t.Handle) {
			places = append(places, match[2])
		}
	}
	return len(places) > 0 && isProse([]byte(said.Body), places)
}

// isProse reports whether any of the offsets into some Markdown lies in its author's own plain words.
func isProse(source []byte, offsets []int) (found bool) {
	// The walker returns no error.
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Blockquote, *ast.CodeSpan, *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			for _, offset := range offsets {
				found = found || node.Segment.Start <= offset && offset < node.Segment.Stop
			}
		}
		return ast.WalkContinue, nil
	})
	return found
}

// AsksToPublish reports whether a text is the mention and the one word "publish".
func (t Talk) AsksToPublish(said github.Writing) bool {
	words := strings.Fields(strings.TrimRight(strings.TrimSpace(said.Body), ".!"))
	return len(words) == 2 && strings.EqualFold(words[0], "@"+t.Handle) && strings.EqualFold(words[1], "publish")
}
