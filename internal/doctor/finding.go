package doctor

import (
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// topic is a check, and what a finding of it is about. Scripts rely on the names.
type topic struct{ name, subject string }

var (
	checkServer       = topic{name: "server"}
	checkSettings     = topic{name: "settings"}
	checkAddress      = topic{name: "address"}
	checkFolder       = topic{name: "data-folder"}
	checkDisk         = topic{name: "disk"}
	checkDatabase     = topic{name: "database"}
	checkKey          = topic{name: "secret-key"}
	checkGuest        = topic{name: "guest"}
	checkSandbox      = topic{name: "sandbox"}
	checkProxy        = topic{name: "proxy"}
	checkCredentials  = topic{name: "github-credentials"}
	checkPermissions  = topic{name: "github-permissions"}
	checkRepositories = topic{name: "github-repositories"}
	checkQuota        = topic{name: "github-quota"}
	checkWebhook      = topic{name: "github-webhook"}
	checkClock        = topic{name: "clock"}
	checkModel        = topic{name: "model"}
)

// tryAgain is the fix for an error that has none of its own.
const tryAgain = "Put that right, and run `foundry doctor` again."

func (c topic) of(subject string) topic { return topic{c.name, subject} }

func (c topic) ok(detail string) contracts.Finding { return c.finding(contracts.FindingOK, detail, "") }

func (c topic) warning(detail, fix string) contracts.Finding {
	return c.finding(contracts.FindingWarning, detail, fix)
}

func (c topic) failed(detail, fix string) contracts.Finding {
	return c.finding(contracts.FindingFailed, detail, fix)
}

func (c topic) skipped(why, fix string) contracts.Finding {
	return c.finding(contracts.FindingSkipped, why, fix)
}

func (c topic) finding(status contracts.FindingStatus, detail, fix string) contracts.Finding {
	return contracts.Finding{Check: c.name, Subject: c.subject, Status: status, Detail: sentence(detail), Fix: sentence(fix)}
}

// told makes a finding of each text that has a cause and a next step.
func told(as func(detail, fix string) contracts.Finding, texts ...string) (found findings) {
	for _, text := range texts {
		found = append(found, as(advice(text, tryAgain)))
	}
	return found
}

// orElse returns the findings, or if there are none, the one that says so.
func orElse(found findings, none contracts.Finding) findings {
	if len(found) == 0 {
		return findings{none}
	}
	return found
}

// advice takes one of Foundry's messages apart. They have the cause, a semicolon or
// a full stop, and the next step; another system's words stand in brackets.
func advice(message, otherwise string) (cause, fix string) {
	depth := 0
	for i, r := range message {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth = max(depth-1, 0)
		case depth == 0 && (r == ';' || r == '.') && strings.HasPrefix(message[i+1:], " "):
			return message[:i], message[i+2:]
		}
	}
	return message, otherwise
}

// sentence makes one line of a text. A first word that may be a name keeps its case.
func sentence(text string) string {
	words := strings.Fields(text)
	if len(words) == 0 {
		return ""
	}
	if first := words[0]; strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		words[0] = strings.ToUpper(first[:1]) + first[1:]
	}
	return strings.TrimSuffix(strings.Join(words, " "), ".") + "."
}
