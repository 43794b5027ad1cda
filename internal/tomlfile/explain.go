package tomlfile

import (
	"regexp"
	"strings"
)

// rewordings replace those of the library's messages that quote part of a value,
// speak of Go's types, or leave out the remedy. The first that matches is used.
var rewordings = []struct {
	pattern *regexp.Regexp
	message string
}{
	// The library shows a character's first byte, and E2 starts the curly quotes.
	{regexp.MustCompile(`U\+00E2`), `typographic quotes are not TOML; use straight ones (")`},
	{regexp.MustCompile(`^invalid UTF-8`), "the text is not UTF-8; save the file as UTF-8"},
	{regexp.MustCompile(`escape`), `a backslash in double quotes starts an escape; write \\, or use single quotes`},
	{regexp.MustCompile(`^expected value.*(U\+000A|end of input)|U\+000A at start of value`), "the value is missing"},
	{regexp.MustCompile(`at start of value|^expected (value|keyword|digit|")|^strings must be quoted`), "the value is not valid; text must be in quotes"},
	{regexp.MustCompile(`^expected newline`), "unexpected text after the value; text must be in quotes, with one key to a line"},
	{regexp.MustCompile(`^invalid character at start of key|^expected '=' after key`), "expected key = value, a [table], or a comment that starts with #"},
	{regexp.MustCompile(`strings cannot have new lines|^unterminated`), "the closing quote is missing"},
	{regexp.MustCompile(`^unable to parse float|value \S+ cannot be stored`), "the number is out of range"},
	{regexp.MustCompile(`^cannot decode TOML (.+?) into (.+ of type )?\*?string$`), "expected text in quotes, but found a value of type $1"},
	{regexp.MustCompile(`^cannot decode TOML (.+?) into (.+ of type )?\*?bool$`), "expected true or false, but found a value of type $1"},
	{regexp.MustCompile(`^cannot decode TOML (.+?) into (.+ of type )?\*?(u?int|float)\d*$`), "expected a number, but found a value of type $1"},
	{regexp.MustCompile(`^cannot decode TOML (.+?) into (.+ of type )?\[\]\S+$`), "expected a list in brackets, but found a value of type $1"},
	{regexp.MustCompile(`^cannot decode TOML (.+?) into`), "this key does not take a value of type $1"},
	{regexp.MustCompile(`^cannot store a table`), "this key is not a table"},
	{regexp.MustCompile(`^cannot store an array table`), "this key is not a list of tables; write [table] with single brackets"},
}

// explain words an error of the library for the file's author.
func explain(err error) string {
	message := strings.ReplaceAll(err.Error(), "toml: ", "")
	for _, rewording := range rewordings {
		if match := rewording.pattern.FindStringSubmatchIndex(message); match != nil {
			return string(rewording.pattern.ExpandString(nil, rewording.message, message, match))
		}
	}
	return message
}
