// Command refgen writes the CLI's reference page to the file that it is given.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"log"
	"os"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/foundry-agents/foundry/internal/cli"
)

//go:embed page.md.tmpl
var page string

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: refgen FILE")
	}
	functions := template.FuncMap{"usage": usage, "about": about, "flags": flags, "examples": examples}
	var text bytes.Buffer
	err := template.Must(template.New("page").Funcs(functions).Parse(page)).Execute(&text, cli.Commands())
	if err == nil {
		err = os.WriteFile(os.Args[1], text.Bytes(), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func usage(command *cobra.Command) string { return strings.TrimSuffix(command.UseLine(), " [flags]") }

// about is the summary and the rest of the help, as one paragraph.
func about(command *cobra.Command) string {
	rest := strings.TrimPrefix(command.Long, command.Short+".")
	return escaped(strings.Join(strings.Fields(command.Short+". "+rest), " "))
}

// flags returns an item of a list for each of the command's own.
func flags(command *cobra.Command) (items []string) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		value, text := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		switch flag.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			text += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			items = append(items, fmt.Sprintf("- `%s`: %s", name, escaped(text)))
		}
	})
	return items
}

func examples(command *cobra.Command) string {
	return strings.TrimSpace(strings.ReplaceAll(command.Example, "\n  ", "\n"))
}

// escaped keeps Markdown from reading a tag or a formula into what is outside backquotes.
func escaped(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("<", `\<`, "$", `\$`, "*", `\*`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}
