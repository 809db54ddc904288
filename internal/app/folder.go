package app

import (
	"context"
	"embed"
	"encoding/base64"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"tidebreak/internal/host"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/files"
)

// SampleFolder names a folder of made-up notes, which an app can use before any real one is connected.
const SampleFolder = "sample-notes"

//go:embed sample-notes
var samples embed.FS

// sampleOf returns an owner's own copy, since an app may write there.
func sampleOf(dataDir, owner string) string {
	return filepath.Join(dataDir, "samples", owner, SampleFolder)
}

type folderKind struct {
	dataDir string
	host    host.Keeper
}

// check takes the machine's folders from an owner who may no longer use them.
func (k folderKind) check(ctx context.Context, owner, path string) error {
	if path == sampleOf(k.dataDir, owner) {
		return nil
	}
	err := k.host.Check(ctx, owner, "give an app a folder")
	if problem.KindOf(err) == problem.Forbidden {
		return problem.NotFound.Errorf("%w", err)
	}
	return err
}

func (k folderKind) locate(ctx context.Context, r record, name string) (location, error) {
	path, chosen := r.folders[name]
	if err := k.check(ctx, r.owner, path); err != nil {
		return location{}, err
	}
	if !chosen {
		return location{}, problem.NotFound.Errorf("Choose which of your folders %q is.", name)
	}
	return location{path, path}, nil
}

var folderOperations = map[string]Operation{
	"list":   {ID: "list", Summary: "List its files"},
	"read":   {ID: "read", Summary: "Read any file in it"},
	"write":  {ID: "write", Summary: "Create and replace files", Writes: true},
	"remove": {ID: "remove", Summary: "Delete files", Writes: true},
}

func (folderKind) describe(_ context.Context, _ record, _, operation string) (Operation, error) {
	return folderOperations[operation], nil
}

type folderArguments struct {
	Path     string  `json:"path"`
	Content  *string `json:"content"`
	Encoding string  `json:"encoding"`
}

func (a folderArguments) isBase64() bool { return strings.EqualFold(a.Encoding, "base64") }

func (k folderKind) prepare(ctx context.Context, r record, call Call) (prepared, error) {
	var args folderArguments
	if err := json.Unmarshal(call.Arguments, &args, json.RejectUnknownMembers(true)); err != nil {
		return prepared{}, problem.Invalid.Errorf(`A folder's operations take the strings "path", "content" and "encoding", and nothing else.`)
	}
	folder := r.folders[call.Connection]
	path, err := k.path(ctx, r.owner, folder, args.Path)
	if err != nil {
		return prepared{}, err
	}
	var act func() (any, error)
	switch call.Operation {
	case "list":
		act = func() (any, error) { return path.List() }
	case "read":
		if act = func() (any, error) { return path.Text(args.Encoding) }; args.isBase64() {
			act = func() (any, error) { return path.Bytes() }
		}
	case "remove":
		act, err = func() (any, error) { return nil, path.Remove() }, path.CheckChange()
	case "write":
		content, unfit := args.content()
		act, err = func() (any, error) { return nil, path.Save(content) }, errors.Join(unfit, path.CheckChange())
	}
	p := prepared{basis: folder, target: args.Path, writes: folderOperations[call.Operation].Writes}
	if err == nil && p.writes {
		p.replaces, err = oldFileAt(folder, args.Path, path)
	}
	p.run = func(context.Context) (Result, error) {
		body, err := act()
		if err != nil {
			return Result{}, err
		}
		return Result{http.StatusOK, map[string]string{}, []byte(encode(body))}, nil
	}
	return p, err
}

func (k folderKind) path(ctx context.Context, owner, folder, name string) (files.Path, error) {
	if err := k.check(ctx, owner, folder); err != nil {
		return files.Path{}, err
	}
	return files.InFolder(k.dataDir, folder, folder == sampleOf(k.dataDir, owner), name)
}

func (a folderArguments) content() ([]byte, error) {
	switch {
	case a.Content == nil:
		return nil, problem.Invalid.Errorf(`Writing needs a "content".`)
	case a.Encoding == "", strings.EqualFold(a.Encoding, "utf-8"):
		return []byte(*a.Content), nil
	case !a.isBase64():
		return nil, problem.Invalid.Errorf(`Text is written as UTF-8. For other bytes, use the encoding "base64".`)
	}
	content, err := base64.StdEncoding.DecodeString(*a.Content)
	if err != nil {
		return nil, problem.Invalid.Errorf("The content is not base64 (%w).", err)
	}
	return content, nil
}

// laySamplesFor makes a user's copy if an app has it as a folder, and leaves it alone once it is there.
func (l *Library) laySamplesFor(r record) error {
	path := sampleOf(l.dataDir, r.owner)
	notes, _ := fs.Sub(samples, SampleFolder) // The name is valid.
	if _, err := os.Stat(path); err == nil || r.folders[SampleFolder] != path {
		return nil
	}
	return os.CopyFS(path, notes)
}
