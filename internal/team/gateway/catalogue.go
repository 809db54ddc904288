package gateway

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/db"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
	"tidebreak/internal/tool/rest"
)

// held is the one rule of who is granted what. It returns a row for each name of a kind, the oldest first, with
// the operations of all its grants. A grant counts while the user is in its audience and its grantor is an admin.
func (g *Gateway) held(ctx context.Context, user, kind string) (held []row, err error) {
	within, args, err := users.Within(ctx, g.DB, user, "audience", kind)
	if err != nil {
		return nil, err
	}
	rows, err := db.All(ctx, g.DB, readRow, selectRows+` WHERE kind = $1 AND `+within+` ORDER BY created, id`, args...)
	admins := map[string]bool{}
	for _, r := range rows {
		if _, known := admins[r.grantor]; !known {
			if admins[r.grantor], err = g.Users.IsAdmin(ctx, r.grantor); err != nil {
				return nil, err
			}
		}
		switch i := slices.IndexFunc(held, func(h row) bool { return h.name == r.name }); {
		case !admins[r.grantor]:
		case i < 0:
			held = append(held, r)
		case held[i].grantor == r.grantor: // Two admins may have granted one name at the same moment.
			held[i].operations = append(held[i].operations, r.operations...)
		}
	}
	return held, err
}

func (g *Gateway) heldOne(ctx context.Context, user, kind, name string) (row, error) {
	held, err := g.held(ctx, user, kind)
	if err != nil {
		return row{}, err
	}
	if i := slices.IndexFunc(held, func(r row) bool { return r.name == name }); i >= 0 {
		return held[i], nil
	}
	return row{}, notGranted(name)
}

func notGranted(what string) error {
	return problem.Forbidden.Errorf("Your organisation doesn't grant you %.200s, or has withdrawn it. Ask one of its admins.", what)
}

func digest(parts ...any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// Standing implements [provider.Gateway].
func (g *Gateway) Standing(ctx context.Context, user string) (provider.Standing, error) {
	held, err := g.held(ctx, user, modelKind)
	if len(held) == 0 {
		return provider.Standing{}, err
	}
	var ids []string
	for _, r := range held {
		ids = append(ids, r.id)
	}
	return provider.Standing{Revision: digest(ids)}, nil
}

// Models implements [provider.Gateway]. It leaves out those whose provider is no longer set up.
func (g *Gateway) Models(ctx context.Context, user string) ([]provider.Granted, error) {
	held, err := g.held(ctx, user, modelKind)
	models, asked := []provider.Granted{}, map[string]bool{}
	for _, r := range held {
		if _, err := g.Providers.Model(ctx, r.grantor, r.name); problem.IsMendable(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		name, _, _ := strings.Cut(r.name, "/")
		profile, key := g.Providers.Profile, r.grantor+" "+name
		if asked[key] { // One listing tells of all of a provider's models.
			profile = g.Providers.Remembered
		}
		asked[key] = true
		models = append(models, provider.Granted{Name: r.name, Profile: profile(ctx, r.grantor, r.name), Route: g.route(ctx, r)})
	}
	return models, err
}

func (g *Gateway) route(ctx context.Context, r row) string {
	return digest(r.grantor, g.Providers.Route(ctx, r.grantor, r.name))
}

func (g *Gateway) mayHaveAPIs(ctx context.Context, user string) (bool, error) {
	held, err := g.held(ctx, user, apiKind)
	return len(held) > 0, err
}

// APIs implements [Source]. It leaves out what is no longer connected, or no longer in its document.
func (g *Gateway) APIs(ctx context.Context, user string) ([]API, error) {
	held, err := g.held(ctx, user, apiKind)
	apis := []API{}
	for _, r := range held {
		identity, operations, err := g.REST.Select(ctx, r.grantor, r.name, r.operations)
		if err != nil && !problem.IsMendable(err) {
			return nil, err
		}
		if len(operations) > 0 {
			apis = append(apis, API{r.name, identity.BaseURL, revisionFor(user, identity), operations})
		}
	}
	return apis, err
}

// revisionFor differs between users, so that consent given under one account doesn't hold under another.
func revisionFor(user string, api rest.Identity) string { return digest(user, api.Revision) }

// Types implements [Source].
func (g *Gateway) Types(ctx context.Context, user, api, name string) (string, error) {
	r, err := g.heldOne(ctx, user, apiKind, api)
	if err != nil {
		return "", err
	}
	var text string
	if slices.Contains(r.operations, name) {
		var detail rest.Detail
		detail, err = g.REST.Describe(ctx, r.grantor, api, name)
		text = detail.Types
	} else {
		text, err = g.REST.DescribeType(ctx, r.grantor, api, name)
	}
	if problem.KindOf(err) == problem.NotFound { // That error would name what the admin has and the user doesn't.
		err = problem.NotFound.Errorf("%s has no type or granted operation %.200q.", api, name)
	}
	return text, err
}
