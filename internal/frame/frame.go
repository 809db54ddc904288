// Package frame serves untrusted pages so that they can reach nothing but the page that embeds them.
//
// The policy is in the headers of every response, so it doesn't depend on how a page is embedded,
// and nothing is served as a document except an HTML file inside a frame.
package frame

import (
	"context"
	"net/http"
	"path"
	"strings"

	"tidebreak/internal/problem"
)

// Prefix starts the path of every frame.
const Prefix = "/frames/"

// Files is a bundle, by slash-separated path. Its page is index.html.
type Files map[string][]byte

// Content is what a frame shows.
type Content struct {
	Files Files
	// Kit adds the offline kit, whose localStorage starts out as Storage returns it. An MCP App has neither.
	Kit     bool
	Storage func(context.Context) (map[string]string, error)
}

// A Loader is called for each request, so a frame whose consent has gone serves nothing more.
type Loader = func(context.Context) (Content, error)

// Tickets serves frames. It returns the loader of the frame at Prefix+ticket+"/", or nil if there is none.
type Tickets func(ctx context.Context, ticket string) (Loader, error)

// ServeHTTP takes no token, and requests whose Origin is null.
func (find Tickets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ticket, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, Prefix), "/")
	load, err := find(r.Context(), ticket)
	if load == nil && ticket != probeTicket {
		ticket = "closed" // What the client wrote stays out of the headers.
	}
	root := Prefix + ticket + "/"
	setPolicy(w.Header(), r, root)
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}

	switch destination := r.Header.Get("Sec-Fetch-Dest"); {
	// Only the embedding page's policy keeps a document from navigating, and only an HTML file gets the prelude.
	case destination == "document", destination == "frame", destination == "object", destination == "embed",
		destination == "iframe" && !isPage(name):
		http.Error(w, "This runs only inside Tidebreak. Open it from there.", http.StatusForbidden)
	case ticket == probeTicket:
		serveProbe(w, r, name)
	case err != nil:
		refuse(w, err)
	case load == nil:
		http.Error(w, "This frame has closed. Reload Tidebreak's page to open it again.", http.StatusNotFound)
	default:
		serveFile(w, r, load, root, name)
	}
}

func serveFile(w http.ResponseWriter, r *http.Request, load Loader, root, name string) {
	content, err := load(r.Context())
	if err != nil {
		refuse(w, err)
		return
	}
	body, found := content.Files[name]
	if file, ok := strings.CutPrefix(name, kitFolder); ok && content.Kit {
		body, found = kitFile(file)
	}
	if !found {
		http.Error(w, "The app has no such file.", http.StatusNotFound)
		return
	}
	destination := r.Header.Get("Sec-Fetch-Dest")
	if destination == "iframe" {
		if body, err = page(r.Context(), content, root, body, needsSeal(r)); err != nil {
			http.Error(w, "The app's storage could not be read. Reload Tidebreak's page to try again.", http.StatusInternalServerError)
			return
		}
	}
	w.Header().Set("Content-Type", contentType(name, destination))
	_, _ = w.Write(body) // The client has gone.
}

func refuse(w http.ResponseWriter, err error) {
	if problem.KindOf(err) == problem.Unavailable {
		http.Error(w, "This can't be shown just now. Reload Tidebreak's page in a moment.", http.StatusServiceUnavailable)
		return
	}
	http.Error(w, "This can no longer be shown: it has changed, or its access was revoked. Reload Tidebreak's page.", http.StatusForbidden)
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isPage(name string) bool { return extension(name) == ".html" || extension(name) == ".htm" }

// contentType doesn't ask the system, whose table may be wrong. A type that can hold a
// script goes only to a browser that said what it is for.
func contentType(name, destination string) string {
	switch ext := extension(name); ext {
	case ".html", ".htm":
		if destination == "iframe" {
			return "text/html; charset=utf-8"
		}
	case ".svg":
		if destination != "" {
			return "image/svg+xml"
		}
	case ".js", ".mjs":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".json", ".wasm":
		return "application/" + ext[1:]
	case ".png", ".gif", ".webp", ".avif", ".jpeg":
		return "image/" + ext[1:]
	case ".jpg":
		return "image/jpeg"
	case ".woff", ".woff2", ".ttf", ".otf":
		return "font/" + ext[1:]
	case ".wav", ".ogg":
		return "audio/" + ext[1:]
	case ".mp3":
		return "audio/mpeg"
	case ".mp4", ".webm":
		return "video/" + ext[1:]
	}
	return "text/plain; charset=utf-8"
}
