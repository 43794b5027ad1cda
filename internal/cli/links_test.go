package cli

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var (
	// pagePath finds a page of the manual that a comment or a message names.
	pagePath = regexp.MustCompile(`docs/[\w/-]+\.md(#[\w-]+)?`)
	// notInAnchor is what GitHub drops from a heading to make its anchor.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// A page is the destinations of a Markdown file's links and images, and the anchors of its headings.
type page struct{ links, anchors []string }

// A manual is its pages by their paths in the tree.
type manual map[string]page

func TestEveryLinkInTheManualResolves(t *testing.T) {
	t.Parallel()
	pages, linked := readManual(t), map[string]bool{"README.md": true}
	for name, page := range pages {
		for _, link := range page.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
				linked[target] = true
			}
			if !pages.resolves(target, anchor) {
				t.Errorf("%s links to %s, which does not exist", name, link)
			}
		}
	}
	for name := range pages {
		if !linked[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

func TestEveryPageThatTheSourceNamesExists(t *testing.T) {
	t.Parallel()
	pages, found := readManual(t), 0
	// Pages are left out, since they also name the docs/ of other repositories.
	for name, content := range readTree(t, func(name string) bool {
		return strings.HasPrefix(name, "deploy/") || slices.Contains([]string{".go", ".sh", ".toml"}, path.Ext(name))
	}) {
		for _, named := range pagePath.FindAllString(content, -1) {
			found++
			if file, anchor, _ := strings.Cut(named, "#"); !pages.resolves(file, anchor) {
				t.Errorf("%s names %s, which does not exist", name, named)
			}
		}
	}
	if found == 0 {
		t.Fatal("no page is named")
	}
}

func (m manual) resolves(file, anchor string) bool {
	if anchor != "" {
		return slices.Contains(m[file].anchors, anchor)
	}
	_, err := fs.Stat(tree, file)
	return err == nil
}

func readManual(t *testing.T) manual {
	t.Helper()
	pages := manual{}
	for name, content := range readTree(t, func(name string) bool {
		return name == "README.md" || name == "CLAUDE.md" || strings.HasPrefix(name, "docs/") && path.Ext(name) == ".md"
	}) {
		pages[name] = parsePage([]byte(content))
	}
	return pages
}

func parsePage(source []byte) (p page) {
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	seen := map[string]int{}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The walker returns no error.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			words := notInAnchor.ReplaceAllString(string(node.Lines().Value(source)), "")
			anchor := strings.ReplaceAll(strings.ToLower(words), " ", "-")
			if seen[anchor]++; seen[anchor] > 1 {
				anchor += "-" + strconv.Itoa(seen[anchor]-1)
			}
			p.anchors = append(p.anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return p
}
