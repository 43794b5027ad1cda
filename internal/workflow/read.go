package workflow

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/foundry-agents/foundry/internal/tomlfile"
)

// The limits of a file.
const (
	MaxFileBytes        = 256 << 10
	maxStages           = 30
	maxDescriptionBytes = 1 << 10
)

// Mistakes is the error of [Read]: all that are in a file, by their lines.
type Mistakes struct {
	Path   string
	Faults []tomlfile.Fault
}

// Error has a line for each, in the form that editors can follow.
func (m *Mistakes) Error() string {
	lines := make([]string, len(m.Faults))
	for i, fault := range m.Faults {
		lines[i] = fmt.Sprintf("%s:%d: %s", m.Path, fault.Line, fault.Cause)
	}
	return strings.Join(lines, "\n")
}

// file is a workflow as it is written.
type file struct {
	Description string       `toml:"description"`
	Stages      []stageTable `toml:"stage"`
}

// reader gathers the mistakes of one file.
type reader struct {
	index  *tomlfile.Index
	faults []tomlfile.Fault
	// undecoded counts the first faults, which the decoder has found.
	undecoded int
}

// Read checks the text of a workflow's file. The path is for its error, which is a [*Mistakes].
func Read(name, path string, data []byte) (Definition, error) {
	var r reader
	definition := r.read(data)
	if definition.Name = CleanName(name); !validName(definition.Name) {
		r.faults = append(r.faults, tomlfile.Fault{Line: 1, Cause: "the file's name is the workflow's, and " + nameRule})
	}
	if len(r.faults) == 0 {
		return definition, nil
	}
	// A cause may quote any part of the file, and is stored and printed as one line.
	for i, fault := range r.faults {
		r.faults[i].Cause = fmt.Sprintf("%.500s", oneLine(fault.Cause))
	}
	slices.SortStableFunc(r.faults, func(a, b tomlfile.Fault) int { return cmp.Compare(a.Line, b.Line) })
	return Definition{}, &Mistakes{Path: path, Faults: r.faults}
}

func (r *reader) read(data []byte) (d Definition) {
	if len(data) > MaxFileBytes {
		r.faults = []tomlfile.Fault{{Line: 1, Cause: fmt.Sprintf("the file is larger than %d KiB; move long texts to files that the prompts name", MaxFileBytes>>10)}}
		return d
	}
	var f file
	if f, r.index, r.faults = tomlfile.DecodeStrictly[file](data); r.index == nil {
		return d
	}
	r.undecoded = len(r.faults)
	if d.Description = oneLine(f.Description); len(d.Description) > maxDescriptionBytes {
		r.fault("description", "description is longer than %d KiB; say it in a sentence or two", maxDescriptionBytes>>10)
	}
	switch {
	case len(f.Stages) == 0:
		r.fault("stage", "there is no stage; add a [[stage]] with a name and one of %s", kindKeys)
	case !r.index.Has(at(0, "")):
		r.fault("stage", "write [[stage]] above each stage, with double brackets")
		return d
	case len(f.Stages) > maxStages:
		r.fault(at(maxStages, ""), "there are %d stages, and at most %d are allowed; join some", len(f.Stages), maxStages)
		return d
	}
	for i, table := range f.Stages {
		d.Stages = append(d.Stages, r.stage(i, table))
	}
	for i := range d.Stages {
		r.checkName(d, i)
		r.checkReturn(d, i)
		r.checkThread(d, i)
		r.checkPlaceholders(d, i)
	}
	return d
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), " ")
}

// at returns the path of a stage's key, or with none that of the stage.
func at(stage int, key string) string {
	return strings.TrimSuffix(fmt.Sprintf("stage.%d.%s", stage, key), ".")
}

func (r *reader) fault(path, format string, args ...any) {
	r.faultOn(r.index.Line(path), format, args...)
}

// faultOn says nothing more of a line that could not be decoded, whose value is missing here.
func (r *reader) faultOn(line int, format string, args ...any) {
	fault := tomlfile.Fault{Line: line, Cause: fmt.Sprintf(format, args...)}
	said := slices.Contains(r.faults, fault) || slices.ContainsFunc(r.faults[:r.undecoded], func(f tomlfile.Fault) bool { return f.Line == line })
	if !said && len(r.faults) < tomlfile.MaxFaults {
		r.faults = append(r.faults, fault)
	}
}

const nameRule = "a name is 1 to 64 letters, digits, - and _"

// nameLetters takes marks too, without which many scripts have no words. It leaves the length out,
// since a count compiles to a copy of these classes for each place: megabytes, at every start of the program.
var nameLetters = regexp.MustCompile(`^[\pL\pN_-][\pL\pM\pN_-]*$`)

func validName(name string) bool {
	return utf8.RuneCountInString(name) <= 64 && nameLetters.MatchString(name)
}

// CleanName gives the name of a workflow, a stage or a thread its stored spelling, so that two which look the same are.
func CleanName(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }
