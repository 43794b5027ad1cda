package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/webhook"
)

const webhookPath = webhook.Path

type deliveryInput struct {
	Delivery contracts.DeliveryID `path:"delivery"`
}

func (in deliveryInput) resource() access.Resource {
	return access.Resource{Kind: access.Delivery, Ref: string(in.Delivery)}
}

type listDeliveriesInput struct {
	OrganizationQuery
	Status contracts.DeliveryStatus `query:"status" enum:"pending,processed,ignored,failed"`
	Cursor string                   `query:"cursor" pattern:"^[0-9]{0,18}$" doc:"The next of the page before."`
	Limit  int                      `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

// rawBody is bytes that a browser is not to interpret.
type rawBody struct {
	ContentType string `header:"Content-Type"`
	Body        []byte `contentType:"application/octet-stream"`
}

// receiveDelivery is public: the signature stands in for a token.
func (a *api) receiveDelivery(w http.ResponseWriter, r *http.Request) {
	if err := a.Inbox.Receive(w, r); err != nil {
		a.writeProblem(w, r, a.countFailure(r, err))
		return
	}
	w.WriteHeader(http.StatusAccepted)
}

func (a *api) deliveryRoutes() {
	listRoute(a, contracts.RoleAdmin, operation(http.MethodGet, "/v1/webhook-health", "getWebhookHealth", "Read whether GitHub's deliveries get through"),
		func(ctx context.Context, _ call, sight access.Sight, in *linkInput) (contracts.WebhookHealth, error) {
			problems := append([]string{}, a.Inbox.Problems(ctx, sight)...)
			return contracts.WebhookHealth{URL: a.outside(in.request).String() + webhookPath, HasSecret: a.Inbox.HasSecret(), Problems: problems}, nil
		})
	listRoute(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodGet, "/v1/deliveries", "listDeliveries", "List webhook deliveries, newest first"),
		"An organization's are for those of its admins who have every repository. Only the server's owner sees those that belong to none, which pending ones do not yet."),
		func(ctx context.Context, _ call, sight access.Sight, in *listDeliveriesInput) (contracts.DeliveryPage, error) {
			return webhook.List(ctx, a.DB, webhook.Filter{Sight: sight, Status: in.Status, Cursor: in.Cursor, Limit: in.Limit})
		})
	route(a, contracts.RoleAdmin, operation(http.MethodGet, "/v1/deliveries/{delivery}", "getDelivery", "Read a webhook delivery"),
		func(ctx context.Context, _ call, in *deliveryInput) (*body[contracts.Delivery], error) {
			return respond(webhook.Get(ctx, a.DB, in.Delivery))
		})
	route(a, contracts.RoleAdmin, operation(http.MethodGet, "/v1/deliveries/{delivery}/body", "getDeliveryBody", "Read a delivery's body, as it was signed"),
		func(ctx context.Context, _ call, in *deliveryInput) (*rawBody, error) {
			data, err := webhook.Body(ctx, a.DB, in.Delivery)
			return &rawBody{ContentType: binaryType, Body: data}, err
		})
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodPost, "/v1/deliveries/{delivery}/replay", "replayDelivery", "Process a delivery again"),
		"It answers with the outcome. An old delivery never overwrites newer data."), a.replayDelivery)
}

// replayDelivery records first, since no actor owns the inbox to do both in one commit.
func (a *api) replayDelivery(ctx context.Context, c call, in *deliveryInput) (*body[contracts.Delivery], error) {
	delivery, err := webhook.Get(ctx, a.DB, in.Delivery)
	if err != nil {
		return nil, err
	}
	// The entry never names the repository, and so tells nothing of one that Foundry does not have.
	about, err := a.scopeOf(ctx, c, access.Repository, delivery.Repository)
	if err != nil && contracts.CodeOf(err) == "" {
		return nil, err
	}
	if err := a.tell(ctx, c.origin(), message.RecordHistory{Entry: contracts.HistoryEntry{
		OrganizationID: cmp.Or(c.scope.Organization, contracts.ServerHistory), RepositoryID: about.Repository,
		By: c.Author, Action: contracts.ActionReplayDelivery, Detail: string(delivery.ID),
	}}); err != nil {
		return nil, err
	}
	if err := a.Inbox.Replay(ctx, in.Delivery); err != nil {
		return nil, err
	}
	return respond(webhook.Get(ctx, a.DB, in.Delivery))
}
