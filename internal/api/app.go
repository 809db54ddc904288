package api

import (
	"cmp"
	"context"
	"fmt"

	"tidebreak/internal/app"
	"tidebreak/internal/frame"
)

// The operations on local apps.
var (
	ListApps  = define("list-apps", "GET /apps", "List apps, the last updated first", listApps)
	ImportApp = define("import-app", "POST /apps", "Check a bundle, and publish it as a new app or as the next revision of one", importApp)
	GetApp    = define("get-app", "GET /apps/{app}", "Get an app with all that it asks for", getApp)
	DeleteApp = define("delete-app", "DELETE /apps/{app}", "Delete an app with its history, storage and log, or remove a shared one from your library", deleteApp)

	ChooseAppFolder = define("choose-app-folder", "PUT /apps/{app}/folders", "Say which folder a name in an app's manifest stands for", chooseAppFolder)
	GrantApp        = define("grant-app", "PUT /apps/{app}/grant", "Consent to the access that was shown", grantApp)
	RevokeApp       = define("revoke-app", "DELETE /apps/{app}/grant", "Revoke an app's access, also where it is open", revokeApp)

	ListAppRevisions = define("list-app-revisions", "GET /apps/{app}/revisions", "List an app's revisions, the newest first", listAppRevisions)
	ExportApp        = define("export-app", "GET /apps/{app}/revisions/{revision}", "Get a revision's files", exportApp)
	ZipApp           = define("zip-app", "GET /apps/{app}/revisions/{revision}/zip", "Get a revision as a zipped folder", zipApp)
	ListAppChanges   = define("list-app-changes", "GET /apps/{app}/revisions/{revision}/changes", "Compare a revision with the one before", listAppChanges)
	RestoreApp       = define("restore-app", "POST /apps/{app}/revisions/{revision}/restore", "Append a copy of a revision", restoreApp)

	OpenAppFrame     = defineUnlisted("open-app-frame", "POST /apps/{app}/frames", "Get an address at which to frame an app that has consent", openAppFrame)
	CallForApp       = defineUnlisted("call-for-app", "POST /apps/{app}/calls", "Make a call as an app, within its manifest and grant", callForApp)
	ListAppCalls     = define("list-app-calls", "GET /apps/{app}/calls", "List the calls that an app made, the newest first", listAppCalls)
	UndoAppCall      = defineUnlisted("undo-app-call", "POST /apps/{app}/calls/{number}/undo", "Put back the file that a call wrote over or removed", undoAppCall)
	GetAppStorage    = define("get-app-storage", "GET /apps/{app}/storage", "Get what an app has stored", getAppStorage)
	ChangeAppStorage = defineUnlisted("change-app-storage", "PATCH /apps/{app}/storage", "Change what an app has stored", changeAppStorage)
)

// AppRef names an app.
type AppRef struct {
	App string `path:"app"`
}

// An AppRequest is a request about an app that has a body.
type AppRequest[T any] struct {
	App  string `path:"app"`
	Body T
}

// RevisionRef names one revision of an app.
type RevisionRef struct {
	App      string `path:"app"`
	Revision int    `path:"revision"`
}

func listApps(ctx context.Context, s session, _ None) ([]app.Summary, error) {
	return s.Apps.List(ctx, s.owner)
}

// An AppBundle is an app as a folder holds it.
type AppBundle struct {
	Files frame.Files `json:"files" doc:"By path, in base64. index.html and manifest.json are among them."`
}

// AppImport is the request to import an app.
type AppImport struct {
	App  string `query:"app" doc:"The app to append it to"`
	Note string `query:"note"`
	Body AppUpload
}

// An AppUpload has an app's files, or else its archive.
type AppUpload struct {
	Files frame.Files `json:"files,omitempty" doc:"By path, in base64. index.html and manifest.json are among them."`
	Zip   []byte      `json:"zip,omitempty" doc:"A zipped folder. It may name connected apps that are yet to be added."`
}

func importApp(ctx context.Context, s session, in AppImport) (_ app.Detail, err error) {
	zipped := in.Body.Zip != nil
	if zipped {
		if in.Body.Files, err = app.Unzip(in.Body.Zip); err != nil {
			return app.Detail{}, err
		}
	}
	size := 0
	for _, content := range in.Body.Files {
		size += len(content)
	}
	if err := s.checkRoom(ctx, int64(size)); err != nil {
		return app.Detail{}, err
	}
	draft := app.Draft{App: in.App, Files: in.Body.Files, Note: cmp.Or(in.Note, "Imported"), Foreign: zipped}
	connected, err := s.Journal.Folders(ctx, s.owner, "")
	if err != nil {
		return app.Detail{}, err
	}
	for _, folder := range connected {
		draft.Connected = append(draft.Connected, folder.Value)
	}
	return s.Apps.Publish(ctx, s.owner, draft)
}

func getApp(ctx context.Context, s session, in AppRef) (app.Detail, error) {
	return s.Apps.Get(ctx, s.owner, in.App)
}

func deleteApp(ctx context.Context, s session, in AppRef) (None, error) {
	return None{}, s.Apps.Delete(ctx, s.owner, in.App)
}

// An AppFolder gives a name in a manifest its folder.
type AppFolder struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

func chooseAppFolder(ctx context.Context, s session, in AppRequest[AppFolder]) (None, error) {
	path, err := s.connectable(in.Body.Path)
	if err != nil {
		return None{}, err
	}
	return None{}, s.Apps.ChooseFolder(ctx, s.owner, in.App, in.Body.Name, path)
}

// An AppConsent says what the user was shown.
type AppConsent struct {
	Terms string `json:"terms" doc:"As the app had them when it was shown"`
}

func grantApp(ctx context.Context, s session, in AppRequest[AppConsent]) (app.Detail, error) {
	return s.Apps.Grant(ctx, s.owner, in.App, in.Body.Terms)
}

func revokeApp(ctx context.Context, s session, in AppRef) (None, error) {
	return None{}, s.Apps.Revoke(ctx, s.owner, in.App)
}

func listAppRevisions(ctx context.Context, s session, in AppRef) ([]app.Revision, error) {
	return s.Apps.History(ctx, s.owner, in.App)
}

func exportApp(ctx context.Context, s session, in RevisionRef) (AppBundle, error) {
	files, err := s.Apps.Files(ctx, s.owner, in.App, in.Revision)
	return AppBundle{files}, err
}

// An AppArchive is for a browser, which can't save a folder.
type AppArchive struct {
	Name string `json:"name"`
	Zip  []byte `json:"zip"`
}

func zipApp(ctx context.Context, s session, in RevisionRef) (AppArchive, error) {
	files, err := s.Apps.Files(ctx, s.owner, in.App, in.Revision)
	if err != nil {
		return AppArchive{}, err
	}
	detail, err := s.Apps.Get(ctx, s.owner, in.App)
	if err != nil {
		return AppArchive{}, err
	}
	folder := fmt.Sprintf("%s-%d", fileName(detail.Name, "app"), in.Revision)
	archive, err := app.Zip(folder, files)
	return AppArchive{folder + ".zip", archive}, err
}

func listAppChanges(ctx context.Context, s session, in RevisionRef) ([]app.Change, error) {
	return s.Apps.Changes(ctx, s.owner, in.App, in.Revision)
}

func restoreApp(ctx context.Context, s session, in RevisionRef) (app.Detail, error) {
	return s.Apps.Restore(ctx, s.owner, in.App, in.Revision)
}

// An AppFrame is where one revision is served, for as long as it is current and has consent.
type AppFrame struct {
	URL      string `json:"url"`
	Revision int    `json:"revision"`
}

func openAppFrame(ctx context.Context, s session, in AppRef) (AppFrame, error) {
	revision, err := s.Apps.Granted(ctx, s.owner, in.App)
	if err != nil {
		return AppFrame{}, err
	}
	url, err := s.openFrame(ctx, framed{App: in.App, Version: revision})
	return AppFrame{url, revision}, err
}

func callForApp(ctx context.Context, s session, in AppRequest[app.Call]) (app.Result, error) {
	return s.Apps.Call(ctx, s.owner, in.App, in.Body)
}

// AppCallsQuery asks for a page of an app's log.
type AppCallsQuery struct {
	App    string `path:"app"`
	Before int64  `query:"before" doc:"The number of the last call on the page before"`
	Limit  int    `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

func listAppCalls(ctx context.Context, s session, in AppCallsQuery) ([]app.LogEntry, error) {
	return s.Apps.Log(ctx, s.owner, in.App, in.Before, cmp.Or(max(in.Limit, 0), 100))
}

// AppCallRef names a call in an app's log.
type AppCallRef struct {
	App    string `path:"app"`
	Number int64  `path:"number"`
}

func undoAppCall(ctx context.Context, s session, in AppCallRef) (app.LogEntry, error) {
	return s.Apps.Undo(context.WithoutCancel(ctx), s.owner, in.App, in.Number)
}

func getAppStorage(ctx context.Context, s session, in AppRef) (map[string]string, error) {
	return s.Apps.Storage(ctx, s.owner, in.App)
}

func changeAppStorage(ctx context.Context, s session, in AppRequest[app.StorageChange]) (None, error) {
	var size int
	for key, value := range in.Body.Set {
		size += len(key) + len(value)
	}
	if size > 0 { // Removing makes room, so it is never refused.
		if err := s.checkRoom(ctx, int64(size)); err != nil {
			return None{}, err
		}
	}
	return None{}, s.Apps.Store(ctx, s.owner, in.App, in.Body)
}
