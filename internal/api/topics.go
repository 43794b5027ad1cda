package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/foundry-agents/foundry/actors/app"
	"github.com/foundry-agents/foundry/actors/githubdata/mirror"
	"github.com/foundry-agents/foundry/actors/history"
	"github.com/foundry-agents/foundry/actors/organization"
	"github.com/foundry-agents/foundry/actors/presence"
	"github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/actors/session"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/actors/timetable"
	"github.com/foundry-agents/foundry/actors/usage"
	"github.com/foundry-agents/foundry/actors/user"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/eventlog"
	"github.com/foundry-agents/foundry/internal/hub"
)

// topicRule says who may follow a kind of topic, and what they get of it.
type topicRule struct {
	resource access.Kind
	snapshot func(ctx context.Context, q postgres.Querier, id string, sight access.Sight) ([]byte, error)
	// shows is for a topic that spans repositories or organizations. The others are seen whole, or not at all.
	shows func(event contracts.Event, p access.Principal, sight access.Sight) bool
}

var topicRules = map[contracts.TopicKind]topicRule{
	contracts.TopicOrganization: spanning(access.Organization, organization.Snapshot, showsOfOrganization),
	contracts.TopicHistory:      spanning(access.Organization, history.Snapshot, showsOfOrganization),
	contracts.TopicUsage:        rule(access.Organization, usage.Snapshot),
	contracts.TopicRepository:   rule(access.Repository, mirror.Snapshot),
	contracts.TopicSchedules:    rule(access.Repository, timetable.Snapshot),
	contracts.TopicTask:         rule(access.Task, task.Get),
	contracts.TopicSession:      rule(access.Session, session.Snapshot),
	contracts.TopicSandbox:      rule(access.Sandbox, sandbox.Snapshot),
	contracts.TopicPresence:     rule(access.Task, presence.Snapshot),
	contracts.TopicUser:         spanning(access.User, blind(user.Snapshot), showsOfUser),
}

// appRule is for the topic that has no id.
var appRule = spanning("", func(ctx context.Context, q postgres.Querier, _ string, sight access.Sight) (contracts.AppSnapshot, error) {
	return app.Snapshot(ctx, q, sight)
}, showsOfApp)

func rule[ID ~string, T any](resource access.Kind, query func(context.Context, postgres.Querier, ID) (T, error)) topicRule {
	return spanning(resource, blind(query), nil)
}

func blind[ID, T any](query func(context.Context, postgres.Querier, ID) (T, error)) func(context.Context, postgres.Querier, ID, access.Sight) (T, error) {
	return func(ctx context.Context, q postgres.Querier, id ID, _ access.Sight) (T, error) {
		return query(ctx, q, id)
	}
}

func spanning[ID ~string, T any](
	resource access.Kind,
	query func(context.Context, postgres.Querier, ID, access.Sight) (T, error),
	shows func(contracts.Event, access.Principal, access.Sight) bool,
) topicRule {
	return topicRule{resource: resource, shows: shows, snapshot: func(ctx context.Context, q postgres.Querier, id string, sight access.Sight) ([]byte, error) {
		state, err := query(ctx, q, ID(id), sight)
		if err != nil {
			return nil, err
		}
		return json.Marshal(state)
	}}
}

func (a *api) subscribe(w http.ResponseWriter, r *http.Request) {
	a.Hub.Serve(w, r, &viewer{api: a, principal: callOf(r.Context()).Principal})
}

// viewer is the [hub.Viewer] of one token, which is checked again for each topic.
type viewer struct {
	api       *api
	principal access.Principal
}

func (v *viewer) Holder() hub.Holder {
	return hub.Holder{User: v.principal.UserID, Organization: v.principal.CountsUnder(), Token: v.principal.TokenID}
}

func (v *viewer) ruleOf(topic contracts.Topic) (_ topicRule, id string, _ error) {
	if topic == contracts.AppTopic {
		return appRule, "", nil
	}
	kind, id := topic.Split()
	rule, ok := topicRules[kind]
	if !ok {
		return rule, "", invalid("a topic is app, or KIND:ID with one of the kinds %v", slices.Sorted(maps.Keys(topicRules)))
	}
	return rule, id, nil
}

func (v *viewer) Authorize(ctx context.Context, topic contracts.Topic) (hub.Filter, error) {
	rule, id, err := v.ruleOf(topic)
	if err != nil {
		return nil, err
	}
	principal, err := v.api.guard.Holder(ctx, v.principal.TokenID)
	if err != nil {
		return nil, err
	}
	scope, err := v.api.guard.Authorize(ctx, principal, contracts.RoleViewer, access.Resource{Kind: rule.resource, Ref: id})
	switch {
	case err != nil:
		return nil, err
	case rule.resource == access.Organization && id != string(scope.Organization), rule.resource == access.Repository && id != string(scope.Repository):
		// Routes also take these two by name, under which no event is ever published.
		return nil, invalid("a topic takes the id of its %s, not the name", rule.resource)
	case rule.shows == nil || principal.IsOwner():
		return nil, nil
	}
	sight, err := v.api.guard.Sight(ctx, principal)
	return func(event contracts.Event) bool { return rule.shows(event, principal, sight) }, err
}

// sight is what the viewer sees now, as far as a rule needs to know.
func (v *viewer) sight(ctx context.Context, rule topicRule) (access.Sight, error) {
	if rule.shows == nil {
		return access.Sight{}, nil
	}
	principal, err := v.api.guard.Holder(ctx, v.principal.TokenID)
	if err != nil {
		return access.Sight{}, err
	}
	return v.api.guard.Sight(ctx, principal)
}

func (v *viewer) Snapshot(ctx context.Context, topic contracts.Topic) (data json.RawMessage, seq int64, err error) {
	rule, id, err := v.ruleOf(topic)
	if err != nil {
		return nil, 0, err
	}
	sight, err := v.sight(ctx, rule)
	if err != nil {
		return nil, 0, err
	}
	data, err = postgres.Snapshot(ctx, v.api.DB, func(q postgres.Querier) ([]byte, error) {
		if seq, err = eventlog.Head(ctx, q, topic); err != nil {
			return nil, err
		}
		return rule.snapshot(ctx, q, id, sight)
	})
	if err != nil && ctx.Err() == nil && !postgres.IsOutage(err) {
		err = (*contracts.Problem)(v.api.problem(ctx, err))
	}
	return data, seq, err
}
