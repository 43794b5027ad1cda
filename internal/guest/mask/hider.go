package mask

import "bytes"

// Hider returns a function that hides the values in whole texts, each by itself. It is not safe for concurrent use.
func Hider(values []string) func(text string) string {
	var hidden bytes.Buffer
	fresh := NewWriter(&hidden, values)
	return func(text string) string {
		hidden.Reset()
		// The copy shares the forms, which take long to work out and never change.
		m := *fresh
		// A buffer takes everything.
		_, _ = m.Write([]byte(text))
		_ = m.Flush()
		return hidden.String()
	}
}
