package released

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

var update = flag.Bool("update", false, "add new names to the lists in testdata")

// page reads one of the references, which are generated from the code.
func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + name)
	check.NoError(t, err)
	return string(text)
}

// sources parses a package without its tests.
func sources(t *testing.T, folder string) (files []*ast.File) {
	t.Helper()
	paths, err := filepath.Glob("../../" + folder + "/*.go")
	check.NoError(t, err)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		check.NoError(t, err)
		files = append(files, file)
	}
	return files
}

func TestCommandsAndFlagsStay(t *testing.T) {
	var (
		usage, option = regexp.MustCompile("^`(foundry( [a-z][a-z-]*)+)"), regexp.MustCompile("^- `((?:-\\w, )?--[a-z-]+)")
		command       = "foundry"
		names         []string
	)
	for line := range strings.Lines(page(t, "cli.md")) {
		if found := usage.FindStringSubmatch(line); found != nil && strings.HasSuffix(line, "`\n") {
			command = found[1]
			names = append(names, command)
		} else if found := option.FindStringSubmatch(line); found != nil {
			for name := range strings.SplitSeq(found[1], ", ") {
				names = append(names, command+" "+name)
			}
		}
	}
	check.OnlyGrows(t, "testdata/cli.txt", names, *update)
}

func TestSettingsStay(t *testing.T) {
	var names []string
	for _, row := range regexp.MustCompile(`(?m)^\|[^|]*\|[^|]*\|`).FindAllString(page(t, "settings.md"), -1) {
		for _, found := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row, -1) {
			names = append(names, found[1])
		}
	}
	check.OnlyGrows(t, "testdata/settings.txt", names, *update)
}

// Constants that are text have their values too, so this also pins the names of events, statuses and actions.
func TestTheGoPackagesStay(t *testing.T) {
	var names []string
	for _, folder := range []string{"contracts", "contracts/client"} {
		for _, file := range sources(t, folder) {
			ast.FileExports(file)
			for _, declaration := range file.Decls {
				for _, name := range describe(declaration) {
					names = append(names, file.Name.Name+"."+name)
				}
			}
		}
	}
	check.OnlyGrows(t, "testdata/go.txt", names, *update)
}

func describe(declaration ast.Decl) (names []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		name := fmt.Sprintf("%s(%s) (%s)", d.Name, typesOf(d.Type.Params), typesOf(d.Type.Results))
		if d.Recv == nil {
			return []string{name}
		}
		if receiver := strings.TrimPrefix(typesOf(d.Recv), "*"); token.IsExported(receiver) {
			return []string{receiver + "." + name}
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, describeType(s)...)
			case *ast.ValueSpec:
				names = append(names, describeValues(s)...)
			}
		}
	}
	return names
}

func describeType(s *ast.TypeSpec) []string {
	structure, ok := s.Type.(*ast.StructType)
	if !ok {
		return []string{s.Name.Name + " " + types.ExprString(s.Type)}
	}
	names := []string{s.Name.Name + " struct"}
	for _, field := range structure.Fields.List {
		if len(field.Names) == 0 {
			names = append(names, s.Name.Name+" embeds "+types.ExprString(field.Type))
		}
		for _, name := range field.Names {
			names = append(names, s.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
		}
	}
	return names
}

func describeValues(s *ast.ValueSpec) (names []string) {
	for i, name := range s.Names {
		text := name.Name
		if i < len(s.Values) {
			if literal, ok := s.Values[i].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text += " = " + literal.Value
			}
		}
		names = append(names, text)
	}
	return names
}

// typesOf leaves out the names of parameters, on which no caller depends.
func typesOf(fields *ast.FieldList) string {
	var all []string
	if fields != nil {
		for _, field := range fields.List {
			all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
		}
	}
	return strings.Join(all, ", ")
}
