package api

import (
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/access"
)

type (
	admitInput struct {
		settingsInput
		Body contracts.AdmitRequest
	}
	dismissInput struct {
		settingsInput
		Organization string `path:"organization" doc:"A login or an id."`
	}
)

func (a *api) admissionRoutes() {
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodPost, "/v1/admissions", "admit", "Let the members of a GitHub account sign in"),
		"Only the server's owner can. Once the GitHub App is installed there, the repositories that it is given are added. Repeating it is harmless."),
		func(ctx context.Context, c call, in *admitInput) (*body[contracts.Admission], error) {
			login, err := a.GitHub.ParseOwner(in.Body.Owner)
			if err != nil {
				return nil, err
			}
			account, err := a.GitHub.PublicAccount(ctx, login)
			if err != nil {
				return nil, err
			}
			return respond(admissionOf(account, true), a.admit(ctx, c, account))
		})
	route(a, contracts.RoleAdmin, answering(http.StatusNoContent,
		operation(http.MethodDelete, "/v1/admissions/{organization}", "dismiss", "Shut an organization's members out"),
		"Only the server's owner can. It holds at once, also for their tokens. The repositories, tasks and roles stay."),
		func(ctx context.Context, c call, in *dismissInput) (*struct{}, error) {
			scope, err := a.scopeOf(ctx, c, access.Organization, in.Organization)
			if err != nil {
				return nil, err
			}
			return nil, a.tell(ctx, c.settled(), message.Dismiss{OrganizationID: scope.Organization})
		})
}

// admit has no idempotency key, for the reason that [api.add] has none.
func (a *api) admit(ctx context.Context, c call, account github.Account) error {
	return a.tell(ctx, kernel.Origin{By: c.Author, Settle: true},
		message.Admit{Account: message.TrackAccount{Site: a.GitHub.URL(), AccountID: account.ID, Login: account.Login}})
}

func admissionOf(account github.Account, admitted bool) contracts.Admission {
	return contracts.Admission{
		Organization: contracts.Organization{ID: message.OrganizationID(account.ID), Login: account.Login},
		Admitted:     admitted, Installed: account.Installation.ID != 0, Suspended: account.Installation.Suspended,
	}
}
