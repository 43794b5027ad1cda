package api

import (
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
)

type diagnosisInput struct {
	settingsInput
	Model string `query:"model" maxLength:"1000" doc:"The model routes to try in place of the default ones, as PROVIDER/MODEL with commas between."`
}

func (a *api) diagnosisRoute() {
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodGet, "/v1/diagnosis", "getDiagnosis", "Check all that the server depends on, with the fix for each failure"),
		"Only the server's owner can. It takes some seconds, and each model route gets a request of a few tokens, which its provider bills. "+
			"Checks that fail are reported with the status 200. In a cluster they are those of the node that answers."),
		func(ctx context.Context, _ call, in *diagnosisInput) (*body[contracts.Diagnosis], error) {
			routes, err := model.ParseRoutes(in.Model)
			if err != nil {
				return nil, err
			}
			return respond(a.Diagnose(ctx, routes), nil)
		})
}
