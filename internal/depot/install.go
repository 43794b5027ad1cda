package depot

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/integrations/npm"
	"github.com/foundry-agents/foundry/internal/depot/unpack"
)

// packageFolder tells a locked installation from a resolved one, and from that of an earlier lock.
func (d *Depot) packageFolder(spec npm.Spec) string {
	folder := fileName(spec) + "-" + d.config.arch
	if lock, ok := d.config.locks[spec][d.config.arch]; ok {
		folder += "-" + fingerprint(lock)
	}
	return folder
}

func fileName(spec npm.Spec) string { return strings.Replace(spec.String(), "/", "+", 1) }

// find returns a package and its size, if it and its tools are all there.
func (d *Depot) find(spec npm.Spec) (_ Installed, bytes int64, ok bool) {
	folder := d.packageFolder(spec)
	own, ok := d.read(folder)
	tools, err := d.toolsFor(own.hasJavaScript())
	if !ok || err != nil {
		return Installed{}, 0, false
	}
	installed := Installed{Dir: d.config.Dir, Folders: []string{folder}, Programs: map[string][]string{}}
	bytes = own.Bytes
	for _, t := range tools.all() {
		shared, ok := d.read(d.toolFolder(t))
		if !ok {
			return Installed{}, 0, false
		}
		bytes, installed.Folders = bytes+shared.Bytes, append(installed.Folders, d.toolFolder(t))
	}

	for name, p := range own.Programs {
		if p.JavaScript && tools.node.packages != nil {
			installed.Programs[name] = []string{d.toolFolder(tools.node) + "/bin/node"}
		}
		installed.Programs[name] = append(installed.Programs[name], folder+"/"+p.Path)
	}
	if tools.ripgrep.packages != nil {
		installed.Path = []string{d.toolFolder(tools.ripgrep) + "/bin"}
	}
	return installed, bytes, true
}

// install adds whichever of a package and its tools is missing.
func (d *Depot) install(ctx context.Context, spec npm.Spec, a *attempt) error {
	if err := d.announce(spec, a); err != nil {
		return err
	}
	if err := d.prepare(); err != nil {
		return err
	}
	own, err := d.ensure(ctx, d.packageFolder(spec), func(s *scratch) (record, error) { return d.build(ctx, spec, s, a) })
	if err != nil {
		return err
	}
	tools, err := d.toolsFor(own.hasJavaScript())
	if err != nil {
		return err
	}
	for _, t := range tools.all() {
		// Another installation may have brought a tool meanwhile.
		if err := d.announce(spec, a); err != nil {
			return err
		}
		if err := d.installTool(ctx, t, a); err != nil {
			return fmt.Errorf("it needs %s: %w", t.name, err)
		}
	}
	return nil
}

// announce sets the total, and finds that Node cannot be had before anything is downloaded. Only a lock tells either.
func (d *Depot) announce(spec npm.Spec, a *attempt) error {
	lock, ok := d.config.locks[spec][d.config.arch]
	if !ok {
		return nil
	}
	tools, err := d.toolsFor(slices.ContainsFunc(slices.Collect(maps.Values(lock.Programs)), javaScriptName.MatchString))
	if err != nil {
		return err
	}
	total := a.done.Load()
	if _, there := d.read(d.packageFolder(spec)); !there {
		for _, p := range lock.Packages {
			total += p.Size
		}
	}
	for _, t := range tools.all() {
		if _, there := d.read(d.toolFolder(t)); !there {
			total += t.size()
		}
	}
	a.total.Store(total)
	return nil
}

// build unpacks a package and its dependencies.
func (d *Depot) build(ctx context.Context, spec npm.Spec, s *scratch, a *attempt) (_ record, err error) {
	client := d.config.npm()
	lock, ok := d.config.locks[spec][d.config.arch]
	if !ok {
		if lock, err = resolve(ctx, client, spec, d.config.arch); err != nil {
			return record{}, err
		}
	}
	if len(lock.Programs) == 0 {
		return record{}, errNoProgram
	}
	for _, reason := range lock.Skipped {
		d.config.Log.WarnContext(ctx, "an agent's optional dependency is left out", "package", spec.String(), "reason", reason)
	}
	var parts []part
	for _, p := range lock.Packages {
		archive, err := client.Archive(p)
		if err != nil {
			return record{}, err
		}
		parts = append(parts, part{p.String(), archive, func(ctx context.Context, file *io.SectionReader, tree *unpack.Tree) error {
			return p.Unpack(ctx, file, tree)
		}})
	}
	if err := s.fill(ctx, client.Fetch, parts, a); err != nil {
		return record{}, err
	}
	programs, err := findPrograms(s.tree.Dir, lock.Programs)
	return record{Programs: programs}, err
}
