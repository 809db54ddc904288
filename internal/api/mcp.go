package api

import (
	"context"
	"errors"

	"tidebreak/internal/tool/mcp"
	"tidebreak/internal/turn/chat"
)

// The operations on MCP servers.
var (
	ListMCPServers   = define("list-mcp-servers", "GET /mcp-servers", "List MCP servers, the newest first", listMCPServers)
	AddMCPServer     = define("add-mcp-server", "POST /mcp-servers", "Verify an MCP server, and store it with its tools", addMCPServer)
	EditMCPServer    = define("edit-mcp-server", "PUT /mcp-servers/{server}", "Verify new settings for an MCP server, and store them", editMCPServer)
	EnableMCPServer  = define("enable-mcp-server", "PATCH /mcp-servers/{server}", "Switch an MCP server on, which verifies it, or off", enableMCPServer)
	VerifyMCPServer  = define("verify-mcp-server", "POST /mcp-servers/{server}/verify", "Reconnect to an MCP server and refresh its tools", verifyMCPServer)
	ConfirmMCPServer = define("confirm-mcp-server", "POST /mcp-servers/{server}/confirm", "Ask in the desktop app's dialog whether a local MCP server may run, and verify it", confirmMCPServer)
	RemoveMCPServer  = define("remove-mcp-server", "DELETE /mcp-servers/{server}", "Remove an MCP server", removeMCPServer)

	ListMCPTools          = define("list-mcp-tools", "GET /mcp-servers/{server}/tools", "List an MCP server's stored tools", listMCPTools)
	AcknowledgeMCPChanges = define("acknowledge-mcp-changes", "DELETE /mcp-servers/{server}/changes", "Mark rewritten descriptions as seen", acknowledgeMCPChanges)

	SignInMCPServer  = define("sign-in-mcp-server", "POST /mcp-servers/{server}/sign-in", "Begin an OAuth sign-in, and get the page to open", signInMCPServer)
	AwaitMCPSignIn   = define("await-mcp-sign-in", "GET /mcp-servers/{server}/sign-in", "Wait until the sign-in ends", awaitMCPSignIn)
	SignOutMCPServer = define("sign-out-mcp-server", "DELETE /mcp-servers/{server}/sign-in", "Sign out of an MCP server", signOutMCPServer)

	ListMCPOffers   = define("list-mcp-offers", "GET /mcp-servers/{server}/offers", "List an MCP server's resources and prompts", listMCPOffers)
	ReadMCPResource = define("read-mcp-resource", "POST /mcp-servers/{server}/resource", "Read a resource as text", readMCPResource)
	GetMCPPrompt    = define("get-mcp-prompt", "POST /mcp-servers/{server}/prompt", "Fill in a prompt", getMCPPrompt)

	FindProgram = defineAdmin("find-program", "GET /programs", "Find the program that a command would run", findProgram)
)

// MCPRef names an MCP server.
type MCPRef struct {
	Server string `path:"server"`
}

func listMCPServers(ctx context.Context, s session, _ None) ([]mcp.Server, error) {
	return s.MCP.List(ctx, s.owner)
}

// MCPAddition is the request to add an MCP server.
type MCPAddition struct{ Body mcp.Draft }

func addMCPServer(ctx context.Context, s session, in MCPAddition) (mcp.Server, error) {
	return s.MCP.Add(ctx, s.owner, in.Body)
}

// MCPEdit is the request to replace an MCP server's settings, its name included.
type MCPEdit struct {
	Server string `path:"server"`
	Body   mcp.Draft
}

func editMCPServer(ctx context.Context, s session, in MCPEdit) (mcp.Server, error) {
	server, err := s.MCP.Edit(ctx, s.owner, in.Server, in.Body)
	if err == nil && server.Name != in.Server {
		err = s.renameOff(context.WithoutCancel(ctx), in.Server, server.Name)
	}
	return server, err
}

// renameOff keeps what chats have switched off, off under a server's new name.
func (s session) renameOff(ctx context.Context, from, to string) error {
	all, failures := s.Journal.Off(ctx, s.owner, "")
	for _, off := range all {
		name, ok := mcp.Renamed(off.Value, from, to)
		if !ok {
			continue
		}
		failures = errors.Join(failures, s.chat(off.Chat).Update(ctx,
			func(state *chat.State) ([]chat.Event, error) { return state.Switch(name, false) },
			func(state *chat.State) ([]chat.Event, error) { return state.Switch(off.Value, true) }))
	}
	return failures
}

// MCPEnabling is the request to switch an MCP server on or off.
type MCPEnabling struct {
	Server string `path:"server"`
	Body   MCPSwitch
}

// An MCPSwitch says whether a server's tools are on offer.
type MCPSwitch struct {
	Enabled bool `json:"enabled"`
}

func enableMCPServer(ctx context.Context, s session, in MCPEnabling) (mcp.Server, error) {
	return s.MCP.Enable(ctx, s.owner, in.Server, in.Body.Enabled)
}

func verifyMCPServer(ctx context.Context, s session, in MCPRef) (mcp.Server, error) {
	return s.MCP.Verify(ctx, s.owner, in.Server)
}

func confirmMCPServer(ctx context.Context, s session, in MCPRef) (mcp.Server, error) {
	return s.MCP.Confirm(ctx, s.owner, in.Server)
}

func removeMCPServer(ctx context.Context, s session, in MCPRef) (None, error) {
	return None{}, s.MCP.Remove(ctx, s.owner, in.Server)
}

func listMCPTools(ctx context.Context, s session, in MCPRef) ([]mcp.Tool, error) {
	return s.MCP.Describe(ctx, s.owner, in.Server)
}

func acknowledgeMCPChanges(ctx context.Context, s session, in MCPRef) (mcp.Server, error) {
	return s.MCP.Acknowledge(ctx, s.owner, in.Server)
}

// An MCPSignIn is a sign-in that waits for the user's browser.
type MCPSignIn struct {
	URL string `json:"url" doc:"The page to open. From another machine, post the address that it ends at to /oauth-callbacks"`
}

func signInMCPServer(ctx context.Context, s session, in MCPRef) (MCPSignIn, error) {
	page, err := s.MCP.SignIn(ctx, s.owner, in.Server)
	return MCPSignIn{page}, err
}

func awaitMCPSignIn(ctx context.Context, s session, in MCPRef) (mcp.Server, error) {
	return s.MCP.AwaitSignIn(ctx, s.owner, in.Server)
}

func signOutMCPServer(ctx context.Context, s session, in MCPRef) (mcp.Server, error) {
	return s.MCP.SignOut(ctx, s.owner, in.Server)
}

func listMCPOffers(ctx context.Context, s session, in MCPRef) (mcp.Offers, error) {
	return s.MCP.Offers(ctx, s.owner, in.Server)
}

// MCPResourceRequest is the request to read a resource.
type MCPResourceRequest struct {
	Server string `path:"server"`
	Body   MCPResourceValues
}

// MCPResourceValues names a resource.
type MCPResourceValues struct {
	URI       string            `json:"uri"`
	Arguments map[string]string `json:"arguments,omitzero" doc:"If given, the URI is a template and these fill it in"`
}

// MCPText is a server's words, for the user to put in a message.
type MCPText struct {
	Text string `json:"text"`
	URI  string `json:"uri,omitempty" doc:"The resource that was read"`
}

func readMCPResource(ctx context.Context, s session, in MCPResourceRequest) (out MCPText, err error) {
	out.URI = in.Body.URI
	if in.Body.Arguments != nil {
		if out.URI, err = mcp.FillURI(out.URI, in.Body.Arguments); err != nil {
			return out, err
		}
	}
	out.Text, err = s.MCP.ReadResource(ctx, s.owner, in.Server, out.URI)
	return out, err
}

// MCPPromptRequest is the request to fill in a prompt.
type MCPPromptRequest struct {
	Server string `path:"server"`
	Body   MCPPromptValues
}

// MCPPromptValues names a prompt, and gives its arguments.
type MCPPromptValues struct {
	Name      string            `json:"name"`
	Arguments map[string]string `json:"arguments,omitempty"`
}

func getMCPPrompt(ctx context.Context, s session, in MCPPromptRequest) (MCPText, error) {
	text, err := s.MCP.GetPrompt(ctx, s.owner, in.Server, in.Body.Name, in.Body.Arguments)
	return MCPText{Text: text}, err
}

// ProgramRef is a command, as a local MCP server would have it.
type ProgramRef struct {
	Name string `query:"name" required:"true"`
}

// A Program is what a command runs.
type Program struct {
	Path string `json:"path"`
}

func findProgram(ctx context.Context, s session, in ProgramRef) (Program, error) {
	path, err := s.MCP.FindProgram(ctx, in.Name)
	return Program{path}, err
}
