package task

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/foundry-agents/foundry/internal/table"
)

// narrow adds a filter's names, status and search to a query of reservations. A task that has only its reservation is pending.
func (f Filter) narrow(where *table.Where) {
	where.Equal("branch", f.Branch)
	where.Given(`starts_with(task_id, ?)`, f.IDPrefix)
	where.Given(`task_id IN (SELECT task_id FROM session_index WHERE starts_with(session_id, ?))`, f.SessionIDPrefix)

	const ofTask = ` FROM tasks WHERE task_id = task_index.task_id`
	where.Given(`coalesce((SELECT listed_as`+ofTask+`), 'pending') = ?`, string(f.Status))

	const hasText = `title ~ ? OR branch ~ ?`
	matches := hasText
	if number, err := strconv.ParseUint(strings.TrimPrefix(f.Search, "#"), 10, 31); err == nil {
		matches += fmt.Sprintf(` OR pull_request @> '{"number": %d}' IS TRUE`, number)
	}
	where.Given(`coalesce((SELECT `+matches+ofTask+`), `+hasText+`)`, inAnyCase(f.Search))
}

// inAnyCase returns the regular expression of a text. PostgreSQL's own folding follows the database's locale, which may know only ASCII.
func inAnyCase(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		cases := []rune{r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			cases = append(cases, other)
		}
		if len(cases) == 1 {
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		} else {
			pattern.WriteString("[" + string(cases) + "]")
		}
	}
	return pattern.String()
}
