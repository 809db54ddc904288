package api

import (
	"context"

	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/users"
)

// The operations on whom an app is shared with.
var (
	ListAppShares = define("list-app-shares", "GET /apps/{app}/shares", "List whom an app is shared with, the latest first", listAppShares)
	ShareApp      = define("share-app", "POST /apps/{app}/shares", "Share an app with a user or a group, who each consent for themselves", shareApp)
	UnshareApp    = define("unshare-app", "DELETE /apps/{app}/shares", "Stop sharing an app with a user or a group, also where it is open", unshareApp)
)

func listAppShares(ctx context.Context, s session, in AppRef) ([]users.Audience, error) {
	return s.Apps.Shares(ctx, s.owner, in.App)
}

func shareApp(ctx context.Context, s session, in AppRequest[users.Audience]) (None, error) {
	if err := s.needTeam(); err != nil {
		return None{}, err
	}
	return None{}, s.audited(ctx, s.user, s.Apps.Share(ctx, s.owner, in.App, in.Body), shareEntry(audit.Share, in.App, in.Body))
}

// AppShareRef names a share, by its user or its group.
type AppShareRef struct {
	App   string `path:"app"`
	User  string `query:"user"`
	Group string `query:"group"`
}

func unshareApp(ctx context.Context, s session, in AppShareRef) (None, error) {
	with := users.Audience{User: in.User, Group: in.Group}
	return None{}, s.audited(ctx, s.user, s.Apps.Unshare(ctx, s.owner, in.App, with), shareEntry(audit.Unshare, in.App, with))
}

func shareEntry(action audit.Action, app string, with users.Audience) audit.Entry {
	return audit.Entry{Action: action, Target: "App " + app, Detail: "With " + with.String()}
}
