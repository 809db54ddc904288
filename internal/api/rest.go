package api

import (
	"context"
	"encoding/json"

	"tidebreak/internal/tool/rest"
	"tidebreak/internal/tool/rest/openapi"

	"github.com/go-json-experiment/json/jsontext"
)

// The operations on REST connected apps.
var (
	ListAPIs   = define("list-apis", "GET /apis", "List REST connected apps, the newest first", listAPIs)
	AddAPI     = define("add-api", "POST /apis", "Read an API's operations, and store it", addAPI)
	GetAPI     = define("get-api", "GET /apis/{api}", "Get a REST connected app", getAPI)
	EditAPI    = define("edit-api", "PUT /apis/{api}", "Replace an API's settings. This also accepts the agent's draft, given its revision", editAPI)
	RemoveAPI  = define("remove-api", "DELETE /apis/{api}", "Remove a REST connected app", removeAPI)
	InspectAPI = define("inspect-api", "POST /api-documents", "Read a document, and store nothing", inspectAPI)

	ListAPIOperations    = define("list-api-operations", "GET /apis/{api}/operations", "List or search an API's operations", listAPIOperations)
	DescribeAPIOperation = define("describe-api-operation", "GET /apis/{api}/operation", "Get what an operation takes and returns", describeAPIOperation)
	CallAPI              = define("call-api", "POST /apis/{api}/calls", "Call an operation once, as the user", callAPI)

	SignInAPI      = define("sign-in-api", "POST /apis/{api}/sign-in", "Begin an OAuth sign-in, and get the page to open", signInAPI)
	AwaitAPISignIn = define("await-api-sign-in", "GET /apis/{api}/sign-in", "Wait until the sign-in ends", awaitAPISignIn)
	SignOutAPI     = define("sign-out-api", "DELETE /apis/{api}/sign-in", "Sign out of an API", signOutAPI)
)

// RESTRef names a REST connected app.
type RESTRef struct {
	API string `path:"api"`
}

func listAPIs(ctx context.Context, s session, _ None) ([]rest.API, error) {
	return s.REST.List(ctx, s.owner)
}

func getAPI(ctx context.Context, s session, in RESTRef) (rest.API, error) {
	return s.REST.Get(ctx, s.owner, in.API)
}

// RESTAddition is the request to add an API.
type RESTAddition struct{ Body RESTNew }

// A RESTNew is an API's settings, with the name that apps and the agent will know it by.
type RESTNew struct {
	Name string `json:"name"`
	rest.Settings
}

func addAPI(ctx context.Context, s session, in RESTAddition) (rest.API, error) {
	if err := s.checkRoom(ctx, openapi.MaxDocument); err != nil { // It may be fetched, so the most is assumed until the next measuring.
		return rest.API{}, err
	}
	return s.REST.Add(ctx, s.owner, in.Body.Name, in.Body.Settings)
}

// RESTEdit is the request to replace an API's settings.
type RESTEdit struct {
	API  string `path:"api"`
	Body rest.Settings
}

func editAPI(ctx context.Context, s session, in RESTEdit) (rest.API, error) {
	if err := s.checkRoom(ctx, openapi.MaxDocument); err != nil {
		return rest.API{}, err
	}
	return s.REST.Edit(ctx, s.owner, in.API, in.Body)
}

func removeAPI(ctx context.Context, s session, in RESTRef) (None, error) {
	return None{}, s.REST.Remove(ctx, s.owner, in.API)
}

// RESTInspection is the request to read a document. Of the configuration, only the proxy and the certificates count.
type RESTInspection struct{ Body rest.Settings }

func inspectAPI(ctx context.Context, s session, in RESTInspection) (rest.About, error) {
	return s.REST.Inspect(ctx, s.owner, in.Body)
}

// RESTSearch is the request to list operations.
type RESTSearch struct {
	API   string `path:"api"`
	Query string `query:"q" doc:"Keywords. The best matches come first"`
}

func listAPIOperations(ctx context.Context, s session, in RESTSearch) ([]rest.Operation, error) {
	return s.REST.Operations(ctx, s.owner, in.API, in.Query)
}

// RESTOperationRef names an operation, in the query since an id may hold a slash.
type RESTOperationRef struct {
	API string `path:"api"`
	ID  string `query:"id" required:"true"`
}

func describeAPIOperation(ctx context.Context, s session, in RESTOperationRef) (rest.Detail, error) {
	return s.REST.Describe(ctx, s.owner, in.API, in.ID)
}

// RESTCalling is the request to call an operation.
type RESTCalling struct {
	API  string `path:"api"`
	Body RESTCall
}

// A RESTCall and its reply carry JSON as text. That spares a client from parsing, which could round a number.
type RESTCall struct {
	Operation string `json:"operation"`
	Arguments string `json:"arguments,omitempty" doc:"JSON: an object with any of path, query, headers and body"`
}

// A RESTReply is what an API answered.
type RESTReply struct {
	URL     string            `json:"url" doc:"That was called, without credentials"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body" doc:"JSON: the reply's own, a string for text, {base64} for other bytes, or null"`
}

// maxIndented bounds the replies that are laid out, since deep nesting multiplies their size.
const maxIndented = 256 << 10

func callAPI(ctx context.Context, s session, in RESTCalling) (RESTReply, error) {
	request, err := s.REST.Prepare(ctx, s.owner, in.API, in.Body.Operation, json.RawMessage(in.Body.Arguments))
	if err != nil {
		return RESTReply{}, err
	}
	response, err := request.Send(ctx)
	body := jsontext.Value(response.Body)
	if len(body) <= maxIndented {
		_ = body.Indent(jsontext.WithIndent("  ")) // It is valid, or there is none.
	}
	return RESTReply{request.API.BaseURL + request.Target, response.Status, response.Headers, string(body)}, err
}

// A RESTSignIn is a sign-in that waits for the user's browser.
type RESTSignIn struct {
	URL string `json:"url" doc:"The page to open, on the machine that Tidebreak runs on"`
}

func signInAPI(ctx context.Context, s session, in RESTRef) (RESTSignIn, error) {
	page, err := s.REST.SignIn(ctx, s.owner, in.API)
	return RESTSignIn{page}, err
}

func awaitAPISignIn(ctx context.Context, s session, in RESTRef) (rest.API, error) {
	return s.REST.AwaitSignIn(ctx, s.owner, in.API)
}

func signOutAPI(ctx context.Context, s session, in RESTRef) (rest.API, error) {
	return s.REST.SignOut(ctx, s.owner, in.API)
}
