package tomlfile_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/foundry-agents/foundry/internal/tomlfile"
)

type document struct {
	Setup  string `toml:"setup"`
	Count  int8   `toml:"count"`
	Quiet  bool   `toml:"quiet"`
	GitHub struct {
		Token string   `toml:"token"`
		Hosts []string `toml:"hosts"`
	} `toml:"github"`
	Env   map[string]string `toml:"env"`
	Hooks []struct {
		Event string `toml:"event"`
	} `toml:"hook"`
}

func TestDecodeReadsFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "# größe\nsetup = '''\nmake # all\n  'x'\u00a0y\n'''\n[github]\ntoken = \"a\\\"#\u00a0b\" # it's mine\n"
	var want document
	want.Setup, want.GitHub.Token = "make # all\n  'x'\u00a0y\n", "a\"#\u00a0b"

	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"plain":                plain,
		"byte-order mark":      "\ufeff" + plain,
		"UTF-16 little-endian": utf16(unicode.LittleEndian),
		"UTF-16 big-endian":    utf16(unicode.BigEndian),
		"CRLF":                 strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(plain, "\n", "\r"),
		"no-break spaces":      strings.ReplaceAll(plain, " = ", "\u00a0=\u200b "),
		"stray spaces":         strings.ReplaceAll(plain, "[github]", " \t[ github ]  "),
		"Latin-1 comment":      strings.ReplaceAll(plain, "größe", "gr\xf6\xdfe"),
		"no final line break":  strings.TrimSpace(plain),
	} {
		t.Run(name, func(t *testing.T) {
			var got document
			unknown, err := tomlfile.Decode("f.toml", []byte(text), &got)
			if err != nil || unknown != nil {
				t.Fatalf("Decode = %q, %v", unknown, err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDecodeNamesLineAndCauseButNoValue(t *testing.T) {
	for line, cause := range map[string]string{
		`setup = ghp_SECRET`:     "the value is not valid; text must be in quotes",
		`setup = tokenSECRET`:    "the value is not valid; text must be in quotes",
		`setup = 10m`:            "the value is not valid; text must be in quotes",
		`setup = "a" SECRET`:     "unexpected text after the value; text must be in quotes, with one key to a line",
		`setup = “SECRET”`:       `typographic quotes are not TOML; use straight ones (")`,
		`setup = "SECRET`:        "the closing quote is missing",
		`setup = "C:\SECRET"`:    `a backslash in double quotes starts an escape; write \\, or use single quotes`,
		"setup = \"gr\xf6\xdf\"": "the text is not UTF-8; save the file as UTF-8",
		`setup =`:                "the value is missing",
		`setup: SECRET`:          "expected key = value, a [table], or a comment that starts with #",
		`setup = 12345`:          "expected text in quotes, but found a value of type integer",
		`count = 12345`:          "the number is out of range",
		`count = "SECRET"`:       "expected a number, but found a value of type string",
		`quiet = "SECRET"`:       "expected true or false, but found a value of type string",
		`github.hosts = "a"`:     "expected a list in brackets, but found a value of type string",
		`github.hosts = [1]`:     "expected text in quotes, but found a value of type integer",
		`github = "SECRET"`:      "this key does not take a value of type string",
		`[setup]`:                "this key is not a table",
		`[[github]]`:             "this key is not a list of tables; write [table] with single brackets",
		`env.A = "again"`:        "key A is already defined",
	} {
		_, err := tomlfile.Decode("f.toml", []byte("# first\r\nenv.A = 'SECRET'\r\n"+line+"\r\n"), &document{})
		if want := "f.toml, line 3: " + cause; err == nil || err.Error() != want {
			t.Errorf("%s\n got: %v\nwant: %s", line, err, want)
		}
	}
}

func TestDecodeRefusesWhatIsNotText(t *testing.T) {
	_, err := tomlfile.Decode("f.toml", []byte("s\x00e\x00t\x00"), &document{})
	if err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Errorf("Decode: %v", err)
	}
}

func TestDecodeReportsUnknownKeysAndReadsTheRest(t *testing.T) {
	const text = `GITHUB_TOKEN = "SECRET"
hosts = []
count = 3
[github]
tokn = "SECRET"
setup = "make"
[env]
ANY_NAME = "1"
[[hook]]
evnet = "x"
[gthub]
token = "SECRET"
`
	var got document
	unknown, err := tomlfile.Decode("f.toml", []byte(text), &got)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		`f.toml, line 1: unknown key "GITHUB_TOKEN"; the nearest known key is "github.token"`,
		`f.toml, line 2: unknown key "hosts"; the nearest known key is "github.hosts"`,
		`f.toml, line 5: unknown key "github.tokn"; the nearest known key is "github.token"`,
		`f.toml, line 6: unknown key "github.setup"; the nearest known key is "setup", which belongs above the first [table]`,
		`f.toml, line 10: unknown key "hook.evnet"; the nearest known key is "hook.event"`,
		`f.toml, line 11: unknown key "gthub"; the nearest known key is "github"`,
	}
	if diff := cmp.Diff(want, unknown); diff != "" {
		t.Error(diff)
	}
	if got.Count != 3 || got.Env["ANY_NAME"] != "1" {
		t.Errorf("the known keys were not read: %+v", got)
	}
}

// A repository's file is written by strangers.
func FuzzDecode(f *testing.F) {
	f.Add([]byte("setup = \"\"\"a\"\"\"\n[github]\nhosts = ['a']\n[[hook]]\nx = {y = 1}\n"))
	f.Add([]byte("\xff\xfea\x00=\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := tomlfile.Decode("f.toml", data, &document{})
		if err != nil && !strings.HasPrefix(err.Error(), "f.toml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
