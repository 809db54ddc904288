package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/scrub"
	"tidebreak/internal/tool"
)

const (
	maxQuery      = 400 // characters, as Brave and Tavily have it
	maxSnippet    = 500
	maxAnswer     = 4 << 20
	searchTimeout = 30 * time.Second
)

// ErrNoService says that a search has nowhere to go.
var ErrNoService = errors.New("No search service is set up. Set one up under Settings, Web search, or with `tidebreak search set`.")

func (w *Web) prepareSearch(ctx context.Context, env tool.Env, args struct{ Query string }) (tool.Prepared, error) {
	query := strings.TrimSpace(args.Query)
	switch {
	case query == "" || utf8.RuneCountInString(query) > maxQuery:
		return tool.Prepared{}, fmt.Errorf("A query has from 1 to %d characters.", maxQuery)
	case env.Delegated && env.Network.Reach != permit.Public:
		return tool.Prepared{}, errors.New("The network that you were given doesn't reach a search service. Go on without it.")
	}
	chosen, err := w.load(ctx, env.Owner)
	prepared := tool.Prepared{Summary: "Search the web for “" + line.Short(query, maxQuery) + "”", Action: permit.Action{Class: permit.Fetch}, NeedsSearch: chosen.Name == ""}
	if !prepared.NeedsSearch {
		prepared.Preview = func() *tool.Preview {
			return &tool.Preview{Effect: "This sends the query to " + chosen.Title + ".", Basis: chosen.address}
		}
	}
	prepared.Run = func(ctx context.Context) (tool.Result, error) {
		text, err := w.search(ctx, env.Owner, chosen, query)
		return outcome(ctx, tool.Result{Text: text}, err)
	}
	return prepared, err
}

func (w *Web) search(ctx context.Context, owner string, chosen choice, query string) (string, error) {
	if chosen.Name == "" {
		return "", ErrNoService
	}
	key, err := w.key(ctx, owner, chosen)
	if err != nil {
		return "", err
	}
	found, err := w.ask(ctx, owner, chosen.SearchService, key, query)
	if err != nil {
		return "", err
	}
	hits := slices.Concat(found.Results, found.Web.Results)
	text := "Results from " + chosen.Title + ", in others' words:"
	if len(hits) == 0 && len(found.Unresponsive) > 0 {
		return "", fmt.Errorf("SearXNG found nothing, and these of its engines failed: %.500s. Try again later, or tell the user.", fmt.Sprint(found.Unresponsive))
	} else if len(hits) == 0 {
		text = "Nothing was found. Try other words."
	}
	for i, h := range hits[:min(len(hits), maxResults)] {
		text += fmt.Sprintf("\n\n%d. %s\n%s\n%s", i+1, line.Short(html.UnescapeString(h.Title), 200), line.Short(h.URL, maxURL), line.Short(html.UnescapeString(h.snippet()), maxSnippet))
	}
	return text, nil
}

// ask hides the key wherever the service echoes it.
func (w *Web) ask(ctx context.Context, owner string, service SearchService, key, query string) (found answer, _ error) {
	var secrets scrub.Scrubber
	secrets.Learn(key)
	status, body, err := w.exchange(ctx, owner, service, service.ask(query, key))
	if err != nil {
		return found, fmt.Errorf("%s can't be reached: %s. Check the address and the connection.", service.Title, secrets.Text(reason(err, searchTimeout)))
	}
	body = []byte(secrets.Text(string(body)))
	if status != http.StatusOK {
		return found, refusal(service, status, body)
	}
	if json.Unmarshal(body, &found) != nil || found.Results == nil && found.Type != "search" {
		return found, fmt.Errorf("What %s sent is not a list of results. Check its address.", service.Title)
	}
	return found, nil
}

// exchange follows no redirect, so a key and a query go only where they were meant to.
func (w *Web) exchange(ctx context.Context, owner string, service SearchService, r request) (status int, _ []byte, _ error) {
	method, check := http.MethodGet, onlyPublic
	if service.Keys == "" {
		check = w.notOurs
	}
	var body []byte
	if r.body != nil {
		method = http.MethodPost
		body, _ = json.Marshal(r.body) // It holds only plain values.
		r.header.Set("Content-Type", "application/json")
	}
	r.header.Set("Accept", "application/json")
	r.header.Set("User-Agent", w.userAgent())
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, service.address, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header, request.URL.RawQuery = r.header, r.query.Encode()
	response, err := w.Host.Network(owner, w.Network).Transport(check).RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return response.StatusCode, body, err
}

func refusal(service SearchService, status int, body []byte) error {
	var decoded any
	_ = json.Unmarshal(body, &decoded) // A page from a gateway has no words worth repeating.
	remedy := "Try again later."
	switch {
	case service.Keys == "" && status == http.StatusForbidden:
		remedy = "Add `json` to `search.formats` in its settings.yml."
	case service.Keys == "" && status == http.StatusTooManyRequests:
		remedy = "Its limiter keeps programs out. Turn `server.limiter` off, or use an instance of your own."
	case service.Keys == "" && status < http.StatusInternalServerError:
		remedy = "Give the address at which its search page opens, with no redirect or sign-in."
	case status == http.StatusUnauthorized, status == http.StatusForbidden, bytes.Contains(body, []byte("SUBSCRIPTION_TOKEN_INVALID")): // Brave's comes with 422.
		remedy = "It refused the key. Get one at " + service.Keys + "."
	case status == http.StatusPaymentRequired, status == 432, status == 433: // The last two are Tavily's own.
		remedy = "The account's credit or plan is used up. See " + service.Keys + "."
	case status == http.StatusTooManyRequests:
		remedy = "The account is over its rate or its quota. Wait, or see " + service.Keys + "."
	case status < http.StatusInternalServerError:
		remedy = "Check the query, and the account's plan at " + service.Keys + "."
	}
	return fmt.Errorf("%s answered %s. %s", service.Title, strings.TrimRight(fmt.Sprint(status, ": ", line.Short(complaint(decoded), 300)), ":. "), remedy)
}
