package web

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// A SearchSetup says which service to use.
type SearchSetup struct {
	Service string `json:"service" enum:"brave,tavily,exa,searxng"`
	URL     string `json:"url,omitempty" doc:"For SearXNG"`
	Key     string `json:"key,omitempty" writeOnly:"true" doc:"For the others"`
}

// SearchStatus is the service in use, if any, and those that could be.
type SearchStatus struct {
	Service  string          `json:"service,omitempty"`
	Title    string          `json:"title,omitempty"`
	URL      string          `json:"url,omitempty" doc:"Where queries go"`
	Services []SearchService `json:"services"`
}

// A choice is an owner's service, whose Name is empty if they have none.
type choice struct {
	SearchService
	sealed []byte
}

// ServiceNamed takes a name in any letter case.
func ServiceNamed(name string) (SearchService, error) {
	i := slices.IndexFunc(services, func(s SearchService) bool { return strings.EqualFold(s.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return SearchService{}, problem.Invalid.Errorf("That is not a search service. Use brave, tavily, exa or searxng.") // It may be a key, so it isn't repeated.
	}
	return services[i], nil
}

func (w *Web) load(ctx context.Context, owner string) (choice, error) {
	found, err := db.All(ctx, w.DB, func(scan db.Scan) (c choice, err error) {
		var name, address string
		if err = scan(&name, &address, &c.sealed); err == nil {
			c.SearchService, err = ServiceNamed(name)
			c.address = address
		}
		return c, err
	}, `SELECT service, url, sealed_key FROM search_services WHERE owner = $1`, owner)
	if len(found) == 0 {
		return choice{}, err
	}
	return found[0], err
}

// purpose binds a sealed key to its owner, and to the address that it was entered for.
func purpose(owner string, service SearchService) string {
	return "search " + owner + " " + service.address
}

func (w *Web) key(ctx context.Context, owner string, c choice) (string, error) {
	if len(c.sealed) == 0 {
		return "", nil
	}
	key, err := w.Secrets.Open(ctx, c.sealed, purpose(owner, c.SearchService))
	return string(key), err
}

// Status never includes the key.
func (w *Web) Status(ctx context.Context, owner string) (SearchStatus, error) {
	chosen, err := w.load(ctx, owner)
	return SearchStatus{chosen.Name, chosen.Title, chosen.address, services}, err
}

// SetUp tries a search, and only if that works replaces the owner's service.
func (w *Web) SetUp(ctx context.Context, owner string, setup SearchSetup) error {
	service, err := ServiceNamed(setup.Service)
	key := strings.TrimSpace(setup.Key)
	switch {
	case err != nil:
	case service.Keys == "" && key != "":
		err = problem.Invalid.Errorf("SearXNG takes no key. Give only its address.")
	case service.Keys == "":
		service.address, err = searchPage(setup.URL)
	case setup.URL != "":
		err = problem.Invalid.Errorf("%s has an address of its own. Give only a key.", service.Title)
	case key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		err = problem.Invalid.Errorf("%s needs a key, which is one word of plain letters, digits and signs. Copy it from %s.", service.Title, service.Keys)
	}
	if err != nil {
		return err
	}
	if _, err := w.ask(ctx, owner, service, key, "weather"); err != nil {
		return problem.Unavailable.Errorf("%w Nothing was saved.", err)
	}
	var sealed []byte
	if key != "" {
		if sealed, err = w.Secrets.Seal(ctx, []byte(key), purpose(owner, service)); err != nil {
			return err
		}
	}
	_, err = w.DB.Exec(ctx, `INSERT INTO search_services (owner, service, url, sealed_key) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner) DO UPDATE SET service = excluded.service, url = excluded.url, sealed_key = excluded.sealed_key`,
		owner, service.Name, service.address, db.OrNull(sealed))
	return err
}

// searchPage takes the address of a SearXNG, or of any of its searches.
func searchPage(typed string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(typed))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return "", problem.Invalid.Errorf("SearXNG needs its address, such as http://localhost:8888, with no user name or password in it.")
	}
	page := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/search") + "/search"}
	return page.String(), nil
}

// Forget removes the owner's service, with its key.
func (w *Web) Forget(ctx context.Context, owner string) error {
	_, err := w.DB.Exec(ctx, `DELETE FROM search_services WHERE owner = $1`, owner)
	return err
}
