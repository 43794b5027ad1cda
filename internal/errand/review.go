package errand

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
)

const (
	// A comment is shown with the lines that it is on, and with these above them.
	linesAbove   = 3
	maxHunkLines = 40
	maxHunkBytes = 4 << 10
)

var verdicts = map[contracts.ReviewState]string{
	contracts.ReviewApproved:         " and approves it",
	contracts.ReviewChangesRequested: " and requests changes",
}

const howToAnswer = "Make the changes that are asked for, or say why not. End your last message with an answer for each thread, " +
	"on a line that begins with its number as in \"Thread 123: Renamed it.\" Each is posted in its thread."

// Review returns the request of a review with its line comments.
func (t Talk) Review(review github.WrittenReview, comments []github.LineComment) Request {
	ask := []string{fmt.Sprintf("%s has reviewed %s on GitHub%s.", review.Author.Login, t.place(), verdicts[review.State]), strings.TrimSpace(review.Body)}
	if len(comments) > 0 {
		ask = append(ask, caution)
		for _, comment := range comments {
			ask = append(ask, t.lineComment(comment))
		}
		ask = append(ask, howToAnswer)
	}
	text := paragraphs(ask...)
	return Request{Opening: paragraphs(text, t.background(t.Comments), closing), FollowUp: paragraphs(text, closing)}
}

func (t Talk) lineComment(c github.LineComment) string {
	where := fmt.Sprintf("Thread %d, on %q", c.Thread, c.Path)
	switch {
	case c.Line == 0:
	case c.FirstLine < c.Line:
		where += fmt.Sprintf(", lines %d to %d", c.FirstLine, c.Line)
	default:
		where += fmt.Sprint(", line ", c.Line)
	}
	if c.Removed {
		where += " as it was before the change"
	}
	if where += ":"; c.Hunk != "" {
		lines := strings.Split(c.Hunk, "\n")
		shown := min(len(lines), max(0, c.Line-c.FirstLine)+1+linesAbove, maxHunkLines)
		where += "\n" + Quote(strings.Join(lines[len(lines)-shown:], "\n"), maxHunkBytes)
	}
	var earlier []github.Writing
	for _, other := range t.LineComments {
		if other.Thread == c.Thread && other.ID < c.ID && other.Review != c.Review {
			earlier = append(earlier, other.Writing)
		}
	}
	return paragraphs(where, quoteThread("Earlier in the thread:", earlier), c.Author.Login+" says:\n"+strings.TrimSpace(c.Body))
}

// answerStart allows for the bullets and emphasis that models add.
var answerStart = regexp.MustCompile(`(?im)^[ \t>*_#-]*thread #?(\d+)[*_]*(?: \([^)\n]*\))?[*_]*:[*_]*`)

// Answers splits an agent's message into its answers, by thread, and the text before them.
func Answers(said string) (answers map[int64]string, rest string) {
	answers, starts := map[int64]string{}, answerStart.FindAllStringSubmatchIndex(said, -1)
	for _, start := range slices.Backward(starts) {
		thread, err := strconv.ParseInt(said[start[2]:start[3]], 10, 64)
		if answer := strings.TrimSpace(said[start[1]:]); err == nil && answers[thread] == "" {
			answers[thread] = answer
		}
		said = said[:start[0]]
	}
	return answers, strings.TrimSpace(said)
}
