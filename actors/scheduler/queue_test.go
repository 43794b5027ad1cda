package scheduler

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// waitingAt is a queue whose tasks were last told of these places.
func waitingAt(running int, places ...int) queue {
	q := queue{running: running, waiting: len(places)}
	for _, place := range places {
		q.front = append(q.front, message.SlotChanged{TaskID: contracts.TaskID(fmt.Sprint(place)), Place: place})
	}
	return q
}

func TestSlotsAreGivenAtOnceAndPlacesAreToldAtABoundedRate(t *testing.T) {
	s, began := state{Config: Config{MaxRunning: 1}}, time.Now()
	advance := func(after time.Duration, q queue) (said []string) {
		step := &kernel.Step{Now: began.Add(after)}
		s.advance(step, q)
		for _, send := range step.Sends {
			if slot, ok := send.Command.(message.SlotChanged); ok {
				said = append(said, fmt.Sprintf("%s to %d", slot.TaskID, slot.Place))
			} else {
				said = append(said, fmt.Sprintf("%T in %s", send.Command, send.Delay))
			}
		}
		return said
	}

	check.Equal(t, "the first release", advance(0, waitingAt(0, 1, 2, 3, 4)), []string{"1 to 0", "2 to 1", "3 to 2", "4 to 3"})
	check.Equal(t, "a look at a queue that has not moved", advance(0, waitingAt(1, 1, 2, 3)), nil)
	check.Equal(t, "a release soon after", advance(quietPerPlace, waitingAt(0, 1, 2, 3)), []string{"1 to 0", "message.Reschedule in 100ms"})
	check.Equal(t, "the timer", advance(3*quietPerPlace, waitingAt(1, 2, 3)), []string{"2 to 1", "3 to 2"})
}

func TestATaskIsInTheQueueOnceThoughEachNodeHasASnapshot(t *testing.T) {
	db := pgtest.New(t)
	_, err := db.Exec(t.Context(), `
		INSERT INTO snapshots (task_id, node_id, organization_id, repository_id, sandbox_provider_id, status, commit, error, created_at)
		SELECT 'snapshot', 'one', 'org', 'repo', 'local', 'ready', '', '', now()
		UNION ALL SELECT 'snapshot too', 'two', 'org', 'repo', 'local', 'ready', '', '', now();
		INSERT INTO slots (task_id, ticket, place, organization_id, repository_id, sandbox_provider_id)
		VALUES ('first', 1, 1, 'org', 'repo', 'local'), ('second', 1, 2, 'org', 'repo', 'local')`)
	check.NoError(t, err)

	found, err := Config{MaxRunning: 2}.queueWithout(t.Context(), db, "")

	check.NoError(t, err)
	var front []contracts.TaskID
	for _, task := range found.front {
		front = append(front, task.TaskID)
		check.Text(t, task.Snapshot, "snapshot")
	}
	check.Equal(t, "the front of the queue", front, []contracts.TaskID{"first", "second"})
}
