package tasklist

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

func listOf(ids ...contracts.OrganizationID) *List {
	l := New()
	l.organizations = map[contracts.OrganizationID]*organization{}
	for _, id := range ids {
		l.organizations[id] = newOrganization()
	}
	return l
}

func tell(t *testing.T, l *List, eventType contracts.EventType, task contracts.TaskSummary) {
	t.Helper()
	data, err := json.Marshal(task)
	check.NoError(t, err)
	check.NoError(t, l.ofOrganization(t.Context(), nil, task.OrganizationID, contracts.Event{Type: eventType, Data: data}))
}

func TestAMovedTaskStaysThoughItsOldOrganizationSpeaksLast(t *testing.T) {
	t.Parallel()
	l := listOf("old", "new")
	left := contracts.TaskSummary{ID: "task_a", OrganizationID: "old", Status: contracts.TaskReady}
	arrived := left
	arrived.OrganizationID = "new"
	tell(t, l, contracts.EventTaskSummary, arrived)
	tell(t, l, contracts.EventTaskSummary, left)
	check.Equal(t, "the tasks during the move", len(l.View().Tasks), 1)
	tell(t, l, contracts.EventTaskMoved, left)
	check.Equal(t, "the tasks after it", l.View().Tasks, []Task{{TaskSummary: &arrived}})
}

func TestAFullListKeepsTheMostUrgent(t *testing.T) {
	t.Parallel()
	l := listOf("acme")
	tell(t, l, contracts.EventTaskSummary, contracts.TaskSummary{ID: "task_oldest", OrganizationID: "acme", Status: contracts.TaskWaiting})
	const added = MaxTasks + MaxTasks/5
	for i := range added {
		tell(t, l, contracts.EventTaskSummary, contracts.TaskSummary{
			ID: contracts.TaskID(fmt.Sprint(i)), OrganizationID: "acme", Status: contracts.TaskReady, CreatedAt: time.Unix(int64(i), 0),
		})
	}
	view := l.View()
	check.Equal(t, "the view", fmt.Sprintln(len(view.Tasks), view.Partial, view.Tasks[0].ID, view.Tasks[1].ID), fmt.Sprintln(MaxTasks, true, "task_oldest", added-1))
	if l.size() >= added {
		t.Errorf("%d tasks are held", l.size())
	}
}

func TestTheLine(t *testing.T) {
	t.Parallel()
	check.Equal(t, "nothing", Line(contracts.TaskCounts{}), "idle")
	check.Equal(t, "everything", Line(contracts.TaskCounts{Pending: 5, Provisioning: 1, Running: 1, Waiting: 3, Failed: 4}), "2 running · 5 queued · 3 waiting · 4 failed")
}
