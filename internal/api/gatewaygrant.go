package api

import (
	"context"

	"tidebreak/internal/team/gateway"
)

// The operations by which admins run the gateway.
var (
	ListGatewayGrants = defineAdmin("list-gateway-grants", "GET /gateway-grants", "List every admin's grants, newest first", onGateway(listGatewayGrants))
	AddGatewayGrant   = defineAdmin("add-gateway-grant", "POST /gateway-grants", "Grant a model of yours, or operations of a connected app of yours", onGateway(addGatewayGrant))
	WithdrawGrant     = defineAdmin("withdraw-gateway-grant", "DELETE /gateway-grants/{grant}", "Withdraw a grant, also from replies under way", onGateway(withdrawGrant))
	GetGatewayUsage   = defineAdmin("get-gateway-usage", "GET /gateway-usage", "List the use of granted models by day, user and model", onGateway(getGatewayUsage))
)

func listGatewayGrants(ctx context.Context, s session, _ None) ([]gateway.Grant, error) {
	return s.Gateway.Grants(ctx)
}

// GatewayOfferRequest is the request to grant something.
type GatewayOfferRequest struct{ Body gateway.Offer }

func addGatewayGrant(ctx context.Context, s session, in GatewayOfferRequest) (gateway.Grant, error) {
	return s.Gateway.Grant(ctx, s.user, in.Body)
}

// GatewayGrantRef names a grant of the gateway's.
type GatewayGrantRef struct {
	Grant string `path:"grant"`
}

func withdrawGrant(ctx context.Context, s session, in GatewayGrantRef) (None, error) {
	return None{}, s.Gateway.Withdraw(ctx, s.user, in.Grant)
}

// GatewayUsageQuery asks for the last days' usage.
type GatewayUsageQuery struct {
	Days int `query:"days" minimum:"1" maximum:"3660" default:"30" doc:"Today included"`
}

func getGatewayUsage(ctx context.Context, s session, in GatewayUsageQuery) ([]gateway.Use, error) {
	days, err := usageDays(in.Days)
	if err != nil {
		return nil, err
	}
	return s.Gateway.Usage(ctx, days)
}
