package errand

import (
	"fmt"
	"strings"

	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/checklog"
)

const (
	maxAnnotations     = 20
	maxAnnotationBytes = 1 << 10
)

// Conflicts returns the request to finish a merge of the base.
func Conflicts(base string, files []string) string {
	return paragraphs(fmt.Sprintf("Foundry has begun to merge the latest %q into the branch, which has left conflicts in %.1000q. "+
		"Resolve them so that what each side meant to do is kept, check the result, and stage the files with git add. "+
		"Do not abort the merge, rebase, or drop anybody's commits.", base, files), closing)
}

// FailedChecks returns the request to fix checks, from what [Check] says of each.
func FailedChecks(pull int, head string, attempt, attempts int, report string) string {
	return paragraphs(fmt.Sprintf("Checks have failed on commit %.12s of pull request #%d. This is attempt %d of %d to fix them. "+
		"Find the cause, and run what you can of them here. Do not weaken or skip a check to make it pass. "+
		"If the branch is not at fault, change nothing and say why.", head, pull, attempt, attempts), caution, report, closing)
}

// Check says what is known of a failed check, in about limit bytes.
func Check(check github.Check, details github.CheckDetails, limit int) string {
	parts := []string{strings.TrimSpace(fmt.Sprintf("The check %.200q ended with %.40q. %.500s", check.Name, check.Conclusion, check.URL))}
	if said := paragraphs(details.Title, details.Summary, details.Text); said != "" {
		parts = append(parts, "It reports:\n"+Quote(said, limit/4))
	}
	if notes := annotations(details.Annotations); notes != "" {
		parts = append(parts, "Its annotations:\n"+Quote(notes, limit/4))
	}
	if details.Log != "" {
		parts = append(parts, "From its log:\n"+Quote(checklog.Useful(details.Log, limit/2), limit))
	}
	return paragraphs(append(parts, details.LogError)...)
}

// annotations puts failures before warnings, and leaves mere notices out.
func annotations(all []github.Annotation) string {
	var lines []string
	for _, level := range []string{"failure", "warning"} {
		for _, a := range all {
			if a.Level == level {
				lines = append(lines, fmt.Sprintf("%s:%d: %s: %.*s", a.Path, a.Line, level, maxAnnotationBytes, strings.TrimSpace(a.Title+" "+a.Message)))
			}
		}
	}
	if more := len(lines) - maxAnnotations; more > 0 {
		lines = append(lines[:maxAnnotations], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}
