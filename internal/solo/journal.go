package solo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/agent"
)

// seqLease is how many pieces of a reply are shown for one saving of the file. After a
// kill, the log goes on past those that may have been shown, so no seq is used twice.
const seqLease = 1000

var topic = contracts.SessionTopic("local")

// journal is the [agent.Sink] of a run: its record and its log.
type journal struct {
	file   string
	show   func(contracts.Event) error
	values *values
	routes model.Routes

	mu     sync.Mutex
	record agent.Record
	// seq is that of the last event, and savedSeq the one in the file.
	seq, savedSeq int64
}

func (j *journal) Commit(ctx context.Context, step agent.Step) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if step.Position != len(j.record) {
		return fmt.Errorf("a step for position %d does not fit a record of %d entries", step.Position, len(j.record))
	}
	record := append(j.record, step.Entries...) //nolint:gocritic // It is the record only once it is saved.
	if err := j.save(ctx, record, j.seq+int64(len(step.Events))); err != nil {
		return err
	}
	j.record = record
	return j.log(step.Events...)
}

func (j *journal) Stream(ctx context.Context, piece agent.Piece) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.seq == j.savedSeq {
		if err := j.save(ctx, j.record, j.seq+seqLease); err != nil {
			return err
		}
	}
	return j.log(agent.NewEvent(contracts.EventMessageDelta, contracts.AssistantText{Text: piece.Text}))
}

// Inbox has nothing, since a run has one message.
func (*journal) Inbox(context.Context, int) ([]agent.Entry, error) { return nil, nil }

// append is for while the agent does not run.
func (j *journal) append(ctx context.Context, entries []agent.Entry, events ...agent.Event) error {
	return j.Commit(ctx, agent.Step{Position: len(j.record), Entries: entries, Events: events})
}

func (j *journal) entries() agent.Record { return slices.Clone(j.record) }

func (j *journal) log(events ...agent.Event) error {
	for _, e := range events {
		j.seq++
		if err := j.show(contracts.Event{Topic: topic, Seq: j.seq, Type: e.Type, Time: time.Now().UTC(), Data: e.Data}); err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) save(ctx context.Context, record agent.Record, seq int64) error {
	if j.file == "" {
		return nil
	}
	document, err := record.Export(ctx, j.values)
	if err == nil {
		document.Model, document.Seq = j.routes.String(), seq
		err = replace(j.file, document)
	}
	if err != nil {
		return fmt.Errorf("the agent has stopped, because its record cannot be saved to %s: %w", j.file, err)
	}
	j.savedSeq = seq
	return nil
}

// replace leaves the old file or the new one, whenever the machine stops. Only its owner can read it.
func replace(path string, document contracts.SessionRecord) error {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	file, err := os.CreateTemp(dir.Name(), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(file).Encode(document), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	// Some file systems cannot sync a folder.
	_ = dir.Sync()
	return nil
}
