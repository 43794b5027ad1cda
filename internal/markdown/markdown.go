// Package markdown makes text that Foundry has not written fit for a body or a comment on GitHub,
// and has the marks by which Foundry knows its own text there.
package markdown

import "strings"

// Fenced returns a code block that nothing in text can close.
func Fenced(text string) string {
	fence := backticksBeyond(text, 3)
	return fence + "text\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

var lineEnds = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ")

// Code returns an inline code span that nothing in text can close. Line ends become spaces.
func Code(text string) string {
	text = lineEnds.Replace(text)
	switch {
	case text == "":
		text = " "
	case text[0] == '`' || text[len(text)-1] == '`':
		text = " " + text + " "
	}
	ticks := backticksBeyond(text, 1)
	return ticks + text + ticks
}

// backticksBeyond returns a run of backticks that is longer than any in text, and no shorter than least.
func backticksBeyond(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Clip cuts text to limit bytes and an ellipsis, and makes it fit for a text column and for git.
func Clip(text string, limit int) string {
	text = strings.ReplaceAll(text, "\x00", "")
	if len(text) <= limit {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
