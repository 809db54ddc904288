package rest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/egress"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest/openapi"
)

const fetchTimeout = time.Minute

// A Source is where an API's operations come from: one of the three.
type Source struct {
	Document []byte            `json:"document,omitempty" doc:"OpenAPI 3 or Swagger 2, in JSON or YAML"`
	URL      string            `json:"url,omitempty" doc:"Of such a document. It is fetched once, without credentials"`
	Outlines []openapi.Outline `json:"outlines,omitempty" doc:"For an API that has no document"`
}

func (s Source) given() bool { return s.Document != nil || s.URL != "" || len(s.Outlines) > 0 }

// About is what was learnt from a source.
type About struct {
	Title      string            `json:"title,omitempty"`
	Operations int               `json:"operations"`
	Server     string            `json:"server,omitempty" doc:"The base URL that the document gives. It may lack a host"`
	Schemes    []openapi.Scheme  `json:"schemes,omitempty" doc:"The ways to authenticate that it offers"`
	Warnings   []string          `json:"warnings,omitempty"`
	URL        string            `json:"url,omitempty" doc:"Where it was fetched, unless that had a query, which may hold a key"`
	Outlines   []openapi.Outline `json:"outlines,omitempty"`
}

// Inspect reads a source and stores nothing, so that the user sees where a credential would go before giving it.
func (a *APIs) Inspect(ctx context.Context, owner string, settings Settings) (About, error) {
	_, about, err := a.read(ctx, owner, settings.Source, settings.Config, settings.Secrets.ProxyLogin)
	return about, err
}

func (a *APIs) read(ctx context.Context, owner string, source Source, config Config, proxyLogin string) (document *openapi.Document, about About, err error) {
	var from *url.URL
	switch {
	case source.Document != nil && source.URL != "", len(source.Outlines) > 0 && (source.Document != nil || source.URL != ""):
		err = problem.Invalid.Errorf("Give a document, its URL or a list of operations, but only one of them.")
	case source.URL != "":
		if source.Document, from, err = a.fetch(ctx, owner, source.URL, config, proxyLogin); err == nil {
			document, err = openapi.Read(source.Document)
		}
	case source.Document != nil:
		document, err = openapi.Read(source.Document)
	default:
		about.Outlines = slices.Clone(source.Outlines)
		document, err = openapi.FromOutlines(about.Outlines)
	}
	if err != nil {
		return nil, about, err
	}
	about.Title, about.Operations, about.Schemes, about.Warnings = document.Title, len(document.Operations), document.Schemes, document.Warnings
	if about.Server = document.Server; from != nil {
		if server, err := from.Parse(cmp.Or(document.Server, "/")); err == nil {
			about.Server = server.String()
		}
		if !strings.Contains(source.URL, "?") {
			about.URL = strings.TrimSpace(source.URL)
		}
	}
	return document, about, nil
}

// fetch also returns where the document was found in the end.
func (a *APIs) fetch(ctx context.Context, owner, address string, config Config, proxyLogin string) ([]byte, *url.URL, error) {
	u, err := webAddress("document's URL", address)
	if err = cmp.Or(err, config.normalizeNetwork()); err != nil {
		return nil, nil, err
	}
	transport := a.newTransport(owner, config, proxyLogin)
	defer transport.CloseIdleConnections()
	client := &http.Client{Transport: transport, Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) <= maxRedirects && (egress.SameOrigin(next.URL, u) || next.URL.Scheme == "https" && next.URL.Host == u.Host) {
			return nil
		}
		return fmt.Errorf("it redirects to %s://%s%s. If you trust that address, enter it", next.URL.Scheme, next.URL.Host, next.URL.EscapedPath())
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header = http.Header{"Accept": {"application/json, application/yaml, */*;q=0.5"}, "User-Agent": {a.userAgent()}}
	failed := func(err error) error {
		return problem.Unavailable.Errorf("The document could not be fetched from %s: %s.", u.Host, explain(err))
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, failed(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil, failed(fmt.Errorf("it answered %d %s. Check the URL. If it needs a sign-in, download the document and add it as a file", response.StatusCode, http.StatusText(response.StatusCode)))
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, openapi.MaxDocument+1))
	if err != nil {
		return nil, nil, failed(err)
	}
	return data, response.Request.URL, nil
}
