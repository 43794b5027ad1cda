package api

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/foundry-agents/foundry/contracts"
)

// checkTitle also trims the title.
func checkTitle(title *string) error {
	*title = strings.TrimSpace(*title)
	if utf8.RuneCountInString(*title) > contracts.MaxTitleLength || strings.ContainsFunc(*title, unicode.IsControl) {
		return invalid("a title is one line of at most %d characters", contracts.MaxTitleLength)
	}
	return nil
}

func checkMessage(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return invalid("the %s is empty; say what the agent should do", what)
	}
	return checkText(what, text, contracts.MaxMessageBytes)
}

func checkText(what, text string, limit int) error {
	switch {
	case len(text) > limit:
		return contracts.Problemf(contracts.CodeTooLarge, "the %s has %d bytes, and the limit is %d KiB", what, len(text), limit>>10)
	case strings.ContainsRune(text, 0):
		return invalid("the %s holds a NUL byte; if it comes from a file, save that as UTF-8", what)
	}
	return nil
}
