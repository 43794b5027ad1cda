package tomlfile

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// token matches a string, a comment, or a space of a kind that TOML refuses.
// Strings are matched only so that what is inside them is passed over.
var token = regexp.MustCompile(strings.Join([]string{
	`"""(?s:\\.|[^\\])*?"{3,5}`,
	`'''(?s:.)*?'{3,5}`,
	`"(?:\\.|[^\\"\n])*"`,
	`'[^'\n]*'`,
	`#.*`,
	`[\p{Zs}\x{200B}\x{FEFF}\x1A]`,
}, "|"))

var lineEndings = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// normalize returns the document as plain UTF-8, with every line where it was.
func normalize(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is not text in a known encoding; save it as UTF-8")
	}
	return token.ReplaceAllFunc([]byte(lineEndings.Replace(string(text))), func(match []byte) []byte {
		if match[0] == '"' || match[0] == '\'' {
			return match
		}
		// Comments go too, so that one in a legacy encoding does no harm.
		return []byte(" ")
	}), nil
}
