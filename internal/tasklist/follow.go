package tasklist

import (
	"cmp"
	"context"
	"maps"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// Follow keeps the list current, and is called once. It ends when ctx does, when the first connection fails, or when the token is refused.
func (l *List) Follow(ctx context.Context, api *client.Client) error {
	stream := api.Stream()
	stream.Patience = 0
	stream.Lost = func() { l.change(func() { l.offline = true }) }
	stream.Back = func() { l.change(func() { l.offline = false }) }
	sight := &Sight{Stream: stream}
	for event, err := range sight.Events(ctx) {
		switch kind, id := event.Topic.Split(); {
		case err == nil && (kind != contracts.TopicOrganization || event.Type == contracts.EventError):
			l.keepTo(sight.Organizations)
		case err == nil:
			err = l.ofOrganization(ctx, api, contracts.OrganizationID(id), event)
		case kind == contracts.TopicOrganization && contracts.CodeOf(err) != contracts.CodeUnauthenticated:
			// The other organizations go on.
			l.change(func() { l.organizations[contracts.OrganizationID(id)] = &organization{loaded: true, partial: true} })
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepTo drops the organizations that have gone out of sight, and makes room for the new ones.
func (l *List) keepTo(inSight map[contracts.OrganizationID]bool) {
	organizations := map[contracts.OrganizationID]*organization{}
	for id := range inSight {
		organizations[id] = cmp.Or(l.organizations[id], newOrganization())
	}
	if l.organizations == nil || !maps.Equal(organizations, l.organizations) {
		l.change(func() { l.organizations = organizations })
	}
}

func (l *List) ofOrganization(ctx context.Context, api *client.Client, id contracts.OrganizationID, event contracts.Event) error {
	switch o := l.organizations[id]; event.Type {
	case contracts.EventSnapshot:
		snapshot, err := contracts.DataOf[contracts.OrganizationSnapshot](event)
		if err != nil {
			return err
		}
		o = load(ctx, api, snapshot)
		l.change(func() { l.organizations[id] = o })
	case contracts.EventRepositorySummary:
		return apply(l, event, func(r contracts.RepositorySummary) { o.repositories[r.ID] = r.FullName })
	case contracts.EventTaskSummary:
		return apply(l, event, func(task contracts.TaskSummary) {
			if o.tasks[task.ID] = &task; task.Status == contracts.TaskArchived {
				delete(o.tasks, task.ID)
			}
		})
	case contracts.EventTaskMoved, contracts.EventTaskDeleted:
		return apply(l, event, func(task contracts.TaskSummary) { delete(o.tasks, task.ID) })
	}
	return nil
}

func apply[T any](l *List, event contracts.Event, use func(T)) error {
	data, err := contracts.DataOf[T](event)
	if err == nil {
		l.change(func() { use(data) })
	}
	return err
}

// load adds what a snapshot leaves out. That may be newer than the snapshot, and the events that follow catch up with it.
func load(ctx context.Context, api *client.Client, snapshot contracts.OrganizationSnapshot) *organization {
	o := newOrganization()
	o.loaded = true
	for _, task := range snapshot.Tasks {
		o.tasks[task.ID] = &task
	}
	for _, r := range snapshot.Repositories {
		o.repositories[r.ID] = r.FullName
	}
	if snapshot.MoreRepositories {
		// A task is still of use without the name of its repository.
		all, _ := api.Repositories(ctx, client.RepositoryFilter{Organization: string(snapshot.ID)})
		for _, r := range all {
			o.repositories[r.ID] = r.FullName
		}
	}
	if snapshot.MoreTasks {
		o.partial = !o.loadOlder(ctx, api, snapshot.ID)
	}
	return o
}

// loadOlder reads the most urgent first, and reports whether it has got all.
func (o *organization) loadOlder(ctx context.Context, api *client.Client, id contracts.OrganizationID) bool {
	read := 0
	for _, status := range byUrgency {
		for task, err := range api.EachTask(ctx, client.TaskFilter{Organization: string(id), Status: status}) {
			if read++; err != nil || read > MaxTasks {
				return false
			}
			o.tasks[task.ID] = new(task.TaskSummary)
		}
	}
	return true
}
