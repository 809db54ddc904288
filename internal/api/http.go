package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tidebreak/internal/frame"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
)

// Handler serves the API to whoever has a token, and the web app to anyone.
func (s *Server) Handler(web http.Handler) http.Handler {
	s.limits = newLimits(s.RequestsPerSecond)
	private := http.NewServeMux()
	s.describe(private)
	private.HandleFunc("GET "+livePath, s.serveLive)
	private.HandleFunc("POST "+uploadPath, s.serveUpload)
	private.HandleFunc("POST "+gateway.RepliesPath, s.serveGatewayReply)
	private.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, http.StatusNotFound, fmt.Sprintf("There is no operation %s %s. See %s/openapi.json.", r.Method, r.URL.Path, prefix))
	})

	mux := http.NewServeMux()
	mux.Handle("/", web)
	mux.Handle("GET "+frame.Prefix, frame.Tickets(s.findFrame))
	mux.HandleFunc("POST /sign-in", s.serveSignIn)
	mux.HandleFunc("GET /sign-in/ways", s.serveWays)
	mux.HandleFunc("POST /sign-in/begin", s.withSSO(s.beginOIDC))
	mux.HandleFunc("POST /sign-in/finish", s.withSSO(s.finishOIDC))
	mux.HandleFunc("POST "+gateway.TokenPath, s.serveGatewayToken)
	mux.Handle(prefix+"/", s.signedIn(s.limited(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.ContentLength == 0, r.URL.Path == uploadPath, r.URL.Path == gateway.RepliesPath:
		case r.ContentLength > maxBody:
			refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is over the limit of %d MiB. Send less at a time.", maxBody>>20))
			return
		default: // Notepad and PowerShell put a byte order mark before JSON. The server still closes the body that it made.
			r.Body = io.NopCloser(transform.NewReader(r.Body, unicode.BOMOverride(transform.Nop)))
		}
		w.Header().Set("Cache-Control", "no-store")
		private.ServeHTTP(w, r)
	}))))
	return s.door(mux)
}

func refuse(w http.ResponseWriter, status int, detail string) {
	writeProblem(w, huma.NewError(status, detail))
}

func writeProblem(w http.ResponseWriter, p huma.StatusError) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.GetStatus())
	_ = json.NewEncoder(w).Encode(p) // The client has gone.
}

// fail answers with an error, outside an operation.
func (s *Server) fail(w http.ResponseWriter, err error) {
	status, _ := errors.AsType[huma.StatusError](s.httpError(err))
	writeProblem(w, status)
}

// answer sends JSON, outside an operation.
func answer(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(body) // The client has gone.
}

// Document returns the OpenAPI document.
func Document() ([]byte, error) {
	return (&Server{Version: "dev"}).describe(http.NewServeMux()).OpenAPI().MarshalJSON()
}

// describe registers every operation, and the document that describes them.
func (s *Server) describe(mux *http.ServeMux) huma.API {
	huma.DefaultArrayNullable = false
	config := huma.DefaultConfig("Tidebreak", s.Version)
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = prefix+"/openapi", "", "", nil
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	config.Transformers = append(config.Transformers, withoutValues)
	api := humago.New(mux, config)
	for _, register := range routes {
		register(api, s)
	}
	describeLive(api.OpenAPI())
	describeUpload(api.OpenAPI())
	describeGatewayReply(api.OpenAPI())
	return api
}

// withoutValues keeps a refusal from repeating what was sent, which may be megabytes long or hold a key.
func withoutValues(_ huma.Context, _ string, response any) (any, error) {
	if refusal, ok := response.(*huma.ErrorModel); ok {
		for _, detail := range refusal.Errors {
			detail.Value = nil
		}
	}
	return response, nil
}

// schemaName adds the package to the names that say too little without it.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[users.Change]() {
		return "UserChange"
	}
	return map[string]string{"mcp": "MCP", "provider": "Provider", "rest": "REST", "openapi": "REST", "app": "App", "project": "Project", "gateway": "Gateway", "audit": "Audit", "fork": "Fork", "index": "Index"}[path.Base(t.PkgPath())] + name
}
