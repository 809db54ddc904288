package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"

	"golang.org/x/net/idna"
	"golang.org/x/text/encoding/htmlindex"

	"tidebreak/internal/egress"
	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

const (
	maxURL       = 8192
	maxPage      = 50 << 20 // once it is decompressed
	maxRedirects = 10
	fetchTimeout = time.Minute
)

func (w *Web) prepareFetch(_ context.Context, env tool.Env, args struct{ URL string }) (tool.Prepared, error) {
	address, err := parse(args.URL)
	if err == nil {
		err = checkPassedDown(env, address)
	}
	if err != nil {
		return tool.Prepared{}, err
	}
	site := siteOf(address)
	return tool.Prepared{
		Summary: "Fetch " + address.Host + line.Short(strings.TrimSuffix(address.RequestURI(), "/"), 40), Action: permit.Action{Class: permit.Fetch, Site: site},
		Preview: func() *tool.Preview {
			return &tool.Preview{Effect: "This sends the whole address to " + site + ", without cookies or sign-in."}
		},
		Run: func(ctx context.Context) (tool.Result, error) {
			result, err := w.fetch(ctx, env, address)
			return outcome(ctx, result, err)
		},
	}, nil
}

// parse spells the host in ASCII, so that no name can pass for another on a card.
func parse(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case len(text) > maxURL:
		return nil, fmt.Errorf("The URL is over %d bytes long. Shorten it.", maxURL)
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("%.200q is not a web address. Give a whole one, such as https://example.com/page.", text)
	case u.User != nil:
		return nil, errors.New("The URL holds a user name, and this tool can't sign in. Fetch a public page.")
	}
	host := permit.CanonicalHost(u.Hostname())
	if _, notIP := netip.ParseAddr(host); notIP != nil {
		if host, err = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(host); err != nil || host == "" {
			return nil, fmt.Errorf("%.200q is not a host's name. Check its spelling.", u.Hostname())
		}
	}
	port := u.Port()
	if port == egress.Port(&url.URL{Scheme: u.Scheme}) {
		port = ""
	}
	u.Host, u.Fragment = strings.TrimSuffix(net.JoinHostPort(host, port), ":"), ""
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

// siteOf is what a grant names: the host without "www.", and its port unless that is the usual one.
func siteOf(u *url.URL) string {
	if rest, ok := strings.CutPrefix(u.Host, "www."); ok && strings.Contains(rest, ".") {
		return rest
	}
	return u.Host
}

func checkPassedDown(env tool.Env, u *url.URL) error {
	if listed, _ := env.Network.Lists(u.Hostname(), egress.Port(u)); env.Delegated && env.Network.Reach != permit.Public && !listed {
		return fmt.Errorf("%s is not in the network that you were given (%s). Go on without it.", u.Host, env.Network)
	}
	return nil
}

// get follows redirects within the site. For one that leaves it, it returns where that leads.
func (w *Web) get(ctx context.Context, env tool.Env, address *url.URL) (_ *http.Response, elsewhere *url.URL, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("User-Agent", w.userAgent())
	request.Header.Set("Accept", "text/html, text/markdown, application/pdf, */*;q=0.8")
	client := http.Client{Transport: w.Network.Transport(onlyPublic), Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) (err error) {
		switch next.URL, err = parse(next.URL.String()); {
		case err != nil:
			return errors.New("it redirects to something that is not a public web page")
		case len(via) > maxRedirects:
			return fmt.Errorf("it redirects more than %d times, as a page may that needs cookies", maxRedirects)
		case siteOf(next.URL) != siteOf(address) || checkPassedDown(env, next.URL) != nil:
			elsewhere = next.URL
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	return response, elsewhere, err
}

func (w *Web) fetch(ctx context.Context, env tool.Env, address *url.URL) (result tool.Result, _ error) {
	failed := func(why string) error {
		return fmt.Errorf("%s can't be fetched: %s. Try another page, or tell the user.", address, why)
	}
	response, elsewhere, err := w.get(ctx, env, address)
	if err != nil {
		return result, failed(reason(err, fetchTimeout))
	}
	defer response.Body.Close()
	tooLarge := failed(fmt.Sprintf("it is over the limit of %d MiB", maxPage>>20))
	switch {
	case elsewhere != nil:
		result.Text = fmt.Sprintf("It redirects to another site, which was not fetched. To follow, call web_fetch with %s", elsewhere)
		return result, nil
	case response.StatusCode >= http.StatusMultipleChoices:
		return result, failed(strings.TrimSpace(fmt.Sprint("the site answered ", response.StatusCode, " ", http.StatusText(response.StatusCode))))
	case response.ContentLength > maxPage:
		return result, tooLarge
	}
	body := &watched{Reader: http.MaxBytesReader(nil, response.Body, maxPage)}
	page, err := w.Sources.Add(ctx, env.Owner, body, originOf(response), env.Progress)
	if _, over := errors.AsType[*http.MaxBytesError](body.err); over {
		return result, tooLarge
	} else if body.err != nil {
		return result, failed(reason(body.err, fetchTimeout))
	} else if err != nil {
		return result, fmt.Errorf("%s was fetched, but can't be read. %w", address, err)
	}
	if err := w.Sources.Keep(env.Owner, page, env.Blobs); err != nil {
		return result, err
	}
	reading, err := w.Sources.Read(ctx, env.Blobs, page, "")
	return tool.Result{Text: reading.Text, Images: reading.Pictures, Sources: []source.Source{page}}, err
}

// watched tells a failure of the download from one of the document.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// extensions holds the types that say more than a URL's ending does. Plain text and bare bytes don't.
var extensions = map[string]string{
	"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md", "text/csv": ".csv", "text/tab-separated-values": ".tsv",
	"application/json": ".json", "application/pdf": ".pdf", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   ".docx",
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         ".xlsx",
}

func originOf(response *http.Response) source.Origin {
	address := response.Request.URL
	kind, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // Without one, the content decides.
	name := fmt.Sprintf("%.100s", cmp.Or(strings.Trim(path.Base(strings.ToValidUTF8(address.Path, "")), "/."), address.Hostname()))
	if extension := extensions[kind]; !strings.HasSuffix(strings.ToLower(name), extension) {
		name += extension
	}
	origin := source.Origin{Name: name, URL: address.String()}
	if _, err := htmlindex.Get(parameters["charset"]); err == nil {
		origin.Encoding = parameters["charset"]
	}
	return origin
}
