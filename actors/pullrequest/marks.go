package pullrequest

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/foundry-agents/foundry/internal/markdown"
)

// part is a stretch of a body between two of our marks. What people write around it stays.
type part struct{ opening, closing string }

var (
	prosePart    = part{markdown.Mark("begin"), markdown.Mark("end")}
	evidencePart = part{markdown.Mark("evidence"), markdown.Mark("evidence-end")}
)

func (p part) around(text string) string { return p.opening + "\n" + text + "\n" + p.closing }

func (p part) cut(body string) (before, inside, after string, found bool) {
	before, rest, _ := strings.Cut(body, p.opening)
	inside, after, found = strings.Cut(rest, p.closing)
	return before, inside, after, found
}

func (p part) isIn(body string) bool {
	_, _, _, found := p.cut(body)
	return found
}

// sealed ends prose with its digest. So a body itself says whether a person has changed it, and no crash can make us forget what we wrote.
func sealed(prose string) string {
	return fmt.Sprintf("%s\n\n%s%.8x -->", prose, sealStart, sha256.Sum256([]byte(normalized(prose))))
}

const sealStart = markdown.MarkStart + "seal "

func isUntouched(inside string) bool {
	prose, _, _ := strings.Cut(inside, sealStart)
	return normalized(inside) == normalized(sealed(normalized(prose)))
}

// normalized leaves out what GitHub changes when a person saves a body.
func normalized(text string) string { return strings.TrimSpace(lineEnds.Replace(text)) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// marks says which parts Foundry has left in a body. One that is gone later has been deleted by a person, and does not come back.
type marks struct{ HadProse, HadEvidence bool }

func marksIn(body string) marks { return marks{prosePart.isIn(body), evidencePart.isIn(body)} }

// revised returns a body with our prose and evidence, as far as people have left those to us. Evidence that is "" is taken out.
func (m marks) revised(body, prose, evidence string) string {
	if before, inside, after, found := prosePart.cut(body); found && isUntouched(inside) {
		// A body that only GitHub's line ends set apart is not written again.
		if normalized(inside) != normalized(sealed(prose)) {
			body = before + prosePart.around(sealed(prose)) + after
		}
	} else if strings.TrimSpace(body) == "" && !m.HadProse {
		body = prosePart.around(sealed(prose))
	}
	before, inside, after, found := evidencePart.cut(body)
	switch takenOver := m.HadEvidence || m.HadProse && !prosePart.isIn(body); {
	case found && evidence == "":
		return strings.TrimRight(before, "\r\n") + after
	case found && normalized(inside) != normalized(evidence):
		return before + evidencePart.around(evidence) + after
	case found, evidence == "", takenOver:
		return body
	}
	return body + "\n\n" + evidencePart.around(evidence)
}
