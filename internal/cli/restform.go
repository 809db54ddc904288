package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest"
	"tidebreak/internal/tool/rest/openapi"
)

// restFlags are what add and edit have in common.
type restFlags struct {
	command                              *cobra.Command
	config                               rest.Config
	document, authority                  string
	keyHeader, keyQuery                  string
	clientSecret, proxyLogin             string // the variables that hold them
	operations, headers, unset           []string
	bearer, basic, oauth, client, noAuth bool
}

func (f *restFlags) addTo(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.document, "openapi", "", "read its operations from this `FILE|URL`: OpenAPI 3 or Swagger 2, JSON or YAML")
	flags.StringArrayVar(&f.operations, "operation", nil, "with no document, an operation as `'[ID] METHOD /PATH/{NAME}?QUERY&QUERY'` (repeatable)")
	flags.StringVar(&f.config.BaseURL, "base-url", "", "send requests and credentials to this `URL` (at first, the document's server)")
	flags.BoolVar(&f.bearer, "bearer-stdin", false, "store a bearer token from standard input")
	flags.StringVar(&f.keyHeader, "key-header", "", "store a key from standard input, to send in the header `NAME`")
	flags.StringVar(&f.keyQuery, "key-query", "", "store a key from standard input, to send as the query parameter `NAME`")
	flags.BoolVar(&f.basic, "basic-stdin", false, "store USER:PASSWORD from standard input")
	flags.BoolVar(&f.oauth, "oauth", false, "sign in with your browser, as the client --client-id")
	flags.BoolVar(&f.client, "client-credentials", false, "get OAuth tokens with --client-id and its secret alone")
	flags.BoolVar(&f.noAuth, "no-auth", false, "send no credential")
	flags.StringVar(&f.config.ClientID, "client-id", "", "for OAuth, the `ID` that you have registered")
	flags.StringVar(&f.clientSecret, "client-secret-env", "", "store that id's secret from the variable `VAR`")
	flags.StringVar(&f.config.AuthorizationURL, "authorization-url", "", "for OAuth, this `URL` in place of the document's")
	flags.StringVar(&f.config.TokenURL, "token-url", "", "for OAuth, this `URL` in place of the document's")
	flags.StringArrayVar(&f.config.Scopes, "scope", nil, "for OAuth, ask for this `SCOPE` in place of the document's (repeatable)")
	flags.StringArrayVar(&f.headers, "header", nil, "store a sealed header: `NAME=VAR` takes it from a variable, NAME from a prompt (up to 8)")
	flags.StringVar(&f.config.Proxy, "proxy", "", "go through the proxy at this `URL`, in place of HTTPS_PROXY's")
	flags.StringVar(&f.proxyLogin, "proxy-login-env", "", "store the proxy's USER:PASSWORD from the variable `VAR`")
	flags.StringVar(&f.authority, "ca-file", "", "also trust the certificate authorities in this PEM `FILE`")
	flags.BoolVar(&f.config.Slashes, "slashes", false, "let path values hold slashes, as a file's path in a repository does")
	flags.IntVar(&f.config.TimeoutMS, "timeout", 0, "give up on a request after this many `MS` (at first, 30000)")
	command.MarkFlagsMutuallyExclusive("openapi", "operation")
	command.MarkFlagsMutuallyExclusive("bearer-stdin", "key-header", "key-query", "basic-stdin", "oauth", "client-credentials", "no-auth")
}

// apply changes a configuration by the flags that were given.
func (f *restFlags) apply(c *rest.Config) error {
	given := f.command.Flags().Changed
	for auth, chosen := range map[string]bool{
		openapi.Bearer: f.bearer, openapi.HeaderKey: given("key-header"), openapi.QueryKey: given("key-query"), openapi.Basic: f.basic,
		openapi.AuthorizationCode: f.oauth, openapi.ClientCredentials: f.client, rest.AuthNone: f.noAuth,
	} {
		if chosen {
			c.Auth, c.KeyName = auth, f.keyHeader+f.keyQuery
		}
	}
	c.BaseURL, c.ClientID = cmp.Or(f.config.BaseURL, c.BaseURL), cmp.Or(f.config.ClientID, c.ClientID)
	c.AuthorizationURL, c.TokenURL = cmp.Or(f.config.AuthorizationURL, c.AuthorizationURL), cmp.Or(f.config.TokenURL, c.TokenURL)
	if f.config.ClientID+f.clientSecret != "" && c.Auth != openapi.AuthorizationCode && c.Auth != openapi.ClientCredentials {
		return problem.Invalid.Errorf("A client's id and secret are for --oauth or --client-credentials. Give one of those.")
	}
	if given("scope") {
		c.Scopes = f.config.Scopes
	}
	if given("proxy") {
		c.Proxy = f.config.Proxy
	}
	if given("slashes") {
		c.Slashes = f.config.Slashes
	}
	if given("timeout") {
		c.TimeoutMS = f.config.TimeoutMS
	}
	for _, name := range f.unset {
		i := slices.IndexFunc(c.Headers, func(other string) bool { return strings.EqualFold(name, other) })
		if i < 0 {
			return problem.Invalid.Errorf("The API has no header %q.", name)
		}
		c.Headers = slices.Delete(slices.Clone(c.Headers), i, i+1)
	}
	if given("ca-file") {
		c.Certificates = ""
	}
	if f.authority == "" {
		return nil
	}
	certificates, err := readStart(f.authority, 1<<20)
	c.Certificates = string(certificates)
	return err
}

func (f *restFlags) source() (source rest.Source, err error) {
	for _, typed := range f.operations {
		words := strings.Fields(typed)
		if len(words) == 2 {
			words = slices.Insert(words, 0, "")
		}
		if len(words) != 3 {
			return source, problem.Invalid.Errorf("An operation looks like 'GET /issues?state&page', or with an id 'getIssue GET /issues/{id}'.")
		}
		path, query, _ := strings.Cut(words[2], "?")
		outline := openapi.Outline{ID: words[0], Method: words[1], Path: path, Query: strings.FieldsFunc(query, func(r rune) bool { return r == '&' })}
		if openapi.Writes(strings.ToUpper(outline.Method)) {
			outline.Body = "application/json"
		}
		source.Outlines = append(source.Outlines, outline)
	}
	if strings.Contains(f.document, "://") {
		source.URL = f.document
	} else if f.document != "" {
		source.Document, err = readStart(f.document, openapi.MaxDocument+1)
	}
	return source, err
}

// readStart reads no more than size bytes of a file.
func readStart(path string, size int64) (data []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(file, size))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, problem.Invalid.Errorf("The file can't be read: %w. Check its path.", err)
	}
	if len(data) == 0 {
		return nil, problem.Invalid.Errorf("%s is empty.", path)
	}
	return data, nil
}

// restSecrets takes each secret from standard input, a prompt or a variable.
func (a *app) restSecrets(ctx context.Context, f *restFlags, settings *rest.Settings, ask bool) (err error) {
	secrets := &settings.Secrets
	if ask || f.bearer || f.basic || f.keyHeader+f.keyQuery != "" {
		noun := cmp.Or(map[string]string{openapi.Bearer: "token", openapi.Basic: "USER:PASSWORD"}[settings.Config.Auth], "key")
		secrets.Secret, err = a.readSecret(ctx, "The "+noun)
		if err != nil || strings.TrimSpace(secrets.Secret) == "" {
			return cmp.Or(err, problem.Invalid.Errorf("Standard input held no %s.", noun))
		}
	}
	for value, variable := range map[*string]string{&secrets.Secret: f.clientSecret, &secrets.ProxyLogin: f.proxyLogin} {
		if variable == "" {
			continue
		}
		if *value = os.Getenv(variable); *value == "" {
			return problem.Invalid.Errorf("A secret is never an argument. Put it in an environment variable and give that variable's name; this one is not set.")
		}
	}
	secrets.Headers = map[string]string{}
	for _, header := range f.headers {
		name, variable, _ := strings.Cut(header, "=")
		if secrets.Headers[name], err = a.secretValue(ctx, name, variable); err != nil {
			return err
		}
		settings.Config.Headers = including(settings.Config.Headers, name)
	}
	return nil
}

// restSaved says where credentials go, and goes on to the sign-in that --oauth asked for.
func (a *app) restSaved(ctx context.Context, f *restFlags, saved rest.API, err error) error {
	if err != nil {
		return err
	}
	a.log.line(green, fmt.Sprintf("%s is saved. Operations: %d.", saved.Name, saved.About.Operations))
	a.log.restSettings(saved.Config, saved.About)
	if f.oauth && !saved.Stored.SignedIn {
		return a.restSignIn(ctx, api.RESTRef{API: saved.Name})
	}
	if saved.Problem != "" {
		a.log.line(yellow, saved.Problem)
	}
	return nil
}

func (a *app) restAdd() *cobra.Command {
	f := new(restFlags)
	f.addTo(a.command("add NAME", "Add a REST API from its OpenAPI document, or from operations that you list", func(ctx context.Context, args []string) (err error) {
		if f.document == "" && f.operations == nil {
			return problem.Invalid.Errorf("Give its document with --openapi FILE or URL, or its operations with --operation.")
		}
		var settings rest.Settings
		if settings.Source, err = f.source(); err != nil {
			return err
		}
		if err := f.apply(&settings.Config); err != nil {
			return err
		}
		if err := a.restSecrets(ctx, f, &settings, false); err != nil {
			return err
		}
		a.log.status("Reading…")
		saved, err := api.AddAPI.Call(ctx, a.client, api.RESTAddition{Body: api.RESTNew{Name: args[0], Settings: settings}})
		return a.restSaved(ctx, f, saved, err)
	}))
	f.command.Example = `  tidebreak api add tracker --openapi https://tracker.example/swagger.v1.json --bearer-stdin < token.txt
  tidebreak api add tides --base-url https://tides.example/v1 --operation 'getTides GET /ports/{port}/tides?day'`
	return f.command
}

func (a *app) restEdit() *cobra.Command {
	f := new(restFlags)
	f.addTo(a.command("edit NAME", "Change what the flags name, or review and accept the agent's draft", func(ctx context.Context, args []string) error {
		before, err := api.GetAPI.Call(ctx, a.client, api.RESTRef{API: args[0]})
		if err != nil {
			return err
		}
		settings := rest.Settings{Config: before.Config, Revision: before.Revision}
		if settings.Source, err = f.source(); err != nil {
			return err
		}
		if err := f.apply(&settings.Config); err != nil {
			return err
		}
		c, stored := settings.Config, before.Stored
		entering := f.bearer || f.basic || f.noAuth || f.keyHeader+f.keyQuery+f.clientSecret != ""
		switch {
		case before.Draft:
			a.log.restSettings(c, before.About)
			err = a.confirm(ctx, "The agent drafted this. Its credential will go to that base URL, and its operations can then be called. Accept it?")
		case strings.TrimRight(c.BaseURL, "/") != before.Config.BaseURL && (stored.Secret && !entering || stored.SignedIn || len(stored.Headers) > len(f.headers)):
			err = a.confirm(ctx, "The stored credentials were for the old address, and will be dropped. Go on?")
		}
		if err != nil {
			return err
		}
		if err := a.restSecrets(ctx, f, &settings, before.Draft && c.Auth != rest.AuthNone && !f.oauth && !f.client); err != nil {
			return err
		}
		a.log.status("Saving…")
		saved, err := api.EditAPI.Call(ctx, a.client, api.RESTEdit{API: before.Name, Body: settings})
		return a.restSaved(ctx, f, saved, err)
	}))
	f.command.Flags().StringArrayVar(&f.unset, "unset", nil, "remove the header `NAME` (repeatable)")
	return f.command
}
