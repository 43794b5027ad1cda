package released

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

// Most of what --json prints is the API's, and check-api guards that. This is the rest, with the files that
// the CLI and a backup keep. No user sees the name of a type, so a renamed one may be renamed in the list too.
func TestJSONThatNoRouteHasStays(t *testing.T) {
	var names []string
	for _, folder := range []string{"contracts/client", "internal/cli", "internal/backup"} {
		for _, file := range sources(t, folder) {
			for node := range ast.Preorder(file) {
				if spec, ok := node.(*ast.TypeSpec); ok {
					for _, field := range encodedFields(spec.Type) {
						names = append(names, file.Name.Name+"."+spec.Name.Name+" "+field)
					}
				}
			}
		}
	}
	check.OnlyGrows(t, "testdata/json.txt", names, *update)
}

// encodedFields describes a struct that is made for JSON: one that has tags, or only joins several others.
func encodedFields(t ast.Expr) (fields []string) {
	structure, ok := t.(*ast.StructType)
	if !ok {
		return nil
	}
	tagged := slices.ContainsFunc(structure.Fields.List, func(field *ast.Field) bool { return field.Tag != nil })
	for _, field := range structure.Fields.List {
		switch {
		case field.Tag != nil:
			fields = append(fields, reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json")+" "+types.ExprString(field.Type))
		case len(field.Names) == 0 && len(structure.Fields.List) > 1:
			fields = append(fields, "embeds "+types.ExprString(field.Type))
		case !tagged:
			return nil
		}
	}
	return fields
}
