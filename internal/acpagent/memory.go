package acpagent

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// partBytes is the unit in which a file is stored. Agents mostly append, so a turn adds few parts to those of the last.
	partBytes    = 128 << 10
	maxFiles     = 5000
	maxNameBytes = 1024
)

var (
	errNoRoom   = errors.New("the task has no room left")
	errTooLarge = fmt.Errorf("its folder has over %d files or %d MiB", maxFiles, guestapi.MaxAgentFolder>>20)
)

// storedFile is a file of an agent's folder. A list of them, in JSON, is stored as a value.
type storedFile struct {
	Name  string              `json:"name"`
	Mode  int64               `json:"mode"`
	Size  int64               `json:"size"`
	Parts []contracts.BlobRef `json:"parts,omitempty"`
}

func folderPath(runtimeDir, folder string) string { return path.Join(runtimeDir, "agents", folder) }

// save stores the agent's folder, and returns the list of its files.
func (a *Agent) save(ctx context.Context, folder string) (contracts.BlobRef, error) {
	places, err := a.Sandbox.Places(ctx)
	if err != nil {
		return "", err
	}
	var files []storedFile
	err = pipe(func(w io.Writer) error {
		return a.Sandbox.Pack(ctx, guestapi.PackRequest{Folder: folderPath(places.RuntimeDir, folder), Skip: a.Definition.Skip}, w)
	}, func(r io.Reader) (err error) {
		files, err = storeFiles(ctx, a.Store, r)
		return err
	})
	if err != nil {
		return "", err
	}
	list, _ := json.Marshal(files) // They are strings and numbers.
	return put(ctx, a.Store, list)
}

func storeFiles(ctx context.Context, store agent.Store, r io.Reader) (files []storedFile, _ error) {
	archive, part, room := tar.NewReader(r), make([]byte, partBytes), int64(guestapi.MaxAgentFolder)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if room -= header.Size; room < 0 || len(files) == maxFiles || len(header.Name) > maxNameBytes {
			return nil, errTooLarge
		}
		// Anything else could not be put back, and so would keep the agent from ever starting again.
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name) || path.Clean(header.Name) != header.Name {
			return nil, fmt.Errorf("its folder has %.100q, which is no file of it", header.Name)
		}
		file := storedFile{Name: header.Name, Mode: header.Mode & 0o777, Size: header.Size}
		for left := file.Size; left > 0; left -= partBytes {
			n, err := io.ReadFull(archive, part[:min(left, partBytes)])
			if err != nil {
				return nil, err
			}
			ref, err := put(ctx, store, part[:n])
			if err != nil {
				return nil, err
			}
			file.Parts = append(file.Parts, ref)
		}
		files = append(files, file)
	}
}

// put looks first, which costs less than sending a part that is there.
func put(ctx context.Context, store agent.Store, content []byte) (contracts.BlobRef, error) {
	ref := contracts.BlobRefOf(content)
	if held, err := store.Held(ctx, []contracts.BlobRef{ref}); err != nil || len(held) > 0 {
		return ref, err
	}
	ref, err := store.Put(ctx, slices.Clone(content))
	if err == nil && ref == "" {
		err = errNoRoom
	}
	return ref, err
}

// kept returns no memory if its files are past their retention. The agent is then told the conversation, as a new one is.
func (a *Agent) kept(ctx context.Context, m memory) (memory, error) {
	if m.files == "" {
		return m, nil
	}
	if held, err := a.Store.Held(ctx, []contracts.BlobRef{m.files}); err != nil || len(held) == 0 {
		return memory{}, err
	}
	return m, nil
}

// upload puts an archive of a stored folder in the sandbox, and returns its path.
func (a *Agent) upload(ctx context.Context, folder string, list contracts.BlobRef) (archive string, err error) {
	err = pipe(func(w io.Writer) error { return writeFiles(ctx, a.Store, list, w) }, func(r io.Reader) (err error) {
		archive, err = a.Sandbox.Upload(ctx, folderPath("", folder)+".tar", io.NopCloser(r))
		return err
	})
	return archive, err
}

func writeFiles(ctx context.Context, store agent.Store, list contracts.BlobRef, w io.Writer) error {
	var files []storedFile
	value, err := store.Open(ctx, list)
	if err == nil {
		err = json.NewDecoder(value).Decode(&files)
	}
	if err != nil {
		return fmt.Errorf("read the agent's stored folder: %w", err)
	}
	archive := tar.NewWriter(w)
	for _, file := range files {
		if err := archive.WriteHeader(&tar.Header{Name: file.Name, Mode: file.Mode, Size: file.Size}); err != nil {
			return err
		}
		for _, ref := range file.Parts {
			part, err := store.Open(ctx, ref)
			if err == nil {
				_, err = io.Copy(archive, part)
			}
			if err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

// pipe has read take what write gives, and returns the first error of either.
func pipe(write func(io.Writer) error, read func(io.Reader) error) error {
	r, w := io.Pipe()
	var writing errgroup.Group
	writing.Go(func() error {
		err := write(w)
		w.CloseWithError(err)
		return err
	})
	err := read(r)
	r.CloseWithError(err)
	return cmp.Or(err, writing.Wait())
}
