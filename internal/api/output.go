package api

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"tidebreak/internal/tool"
	"tidebreak/internal/tool/files"
	"tidebreak/internal/turn/chat"
)

// The operations on outputs. An output's path has slashes, so it goes in the query.
var (
	ListOutputs    = define("list-outputs", "GET /chats/{chat}/outputs", "List a chat's outputs, the last to change first", listOutputs)
	DownloadOutput = defineDownload("download-output", "/chats/{chat}/outputs/content", "Download a version of an output", downloadOutput)
	PreviewOutput  = define("preview-output", "GET /chats/{chat}/outputs/preview", "Read the text or the tables of an output", previewOutput)
	CompareOutput  = define("compare-output", "GET /chats/{chat}/outputs/changes", "Compare two versions of an output", compareOutput)
	OpenOutputPage = define("open-output-page", "POST /chats/{chat}/outputs/frames", "Get an address at which to frame an HTML output", openOutputPage)
	SaveOutput     = define("save-output", "POST /chats/{chat}/outputs/save", "Copy an output into a folder that is connected for writing", saveOutput)
)

// An OutputFile is an output as it is now, with its history.
type OutputFile struct {
	Path     string        `json:"path" doc:"Below output/, with slashes"`
	Kind     OutputKind    `json:"kind" enum:"markdown,text,table,image,pdf,page,other"`
	Type     string        `json:"type,omitempty" doc:"An image's media type"`
	Version  int           `json:"version"`
	Size     int64         `json:"size"`
	At       time.Time     `json:"at"`
	Versions []chat.Output `json:"versions" doc:"The latest first"`
}

func listOutputs(ctx context.Context, s session, in ChatRef) ([]OutputFile, error) {
	var versions []chat.Output
	err := s.chat(in.Chat).View(ctx, func(state *chat.State) { versions = state.Outputs })
	list, index := []OutputFile{}, map[string]int{}
	for _, v := range slices.Backward(versions) {
		if _, listed := index[v.Path]; !listed {
			index[v.Path] = len(list)
			list = append(list, OutputFile{v.Path, outputKind(v.Path), imageType(v.Path), v.Version, v.Size, v.At, nil})
		}
		file := &list[index[v.Path]]
		file.Versions = append(file.Versions, v)
	}
	return list, err
}

// OutputRef names a version of an output.
type OutputRef struct {
	Chat    string `path:"chat"`
	Path    string `query:"path" required:"true"`
	Version int    `query:"version" doc:"By default, the latest"`
}

// output also returns the outputs that go with it.
func (s session) output(ctx context.Context, in OutputRef) (output chat.Output, beside map[string]chat.Output, err error) {
	var missing error
	err = s.chat(in.Chat).View(ctx, func(state *chat.State) {
		if output, missing = state.Output(in.Path, in.Version); missing == nil {
			beside = state.Beside(output)
		}
	})
	return output, beside, errors.Join(err, missing)
}

func downloadOutput(ctx context.Context, s session, in OutputRef) (attachment, error) {
	output, _, err := s.output(ctx, in)
	if err != nil {
		return attachment{}, err
	}
	content, err := s.chat(in.Chat).Blobs().Open(output.Blob)
	return attachment{path.Base(output.Path), output.Size, content}, err
}

// OutputSaving is the request to save an output.
type OutputSaving struct {
	Chat string `path:"chat"`
	Body OutputCopy
}

// An OutputCopy says what to save, and where.
type OutputCopy struct {
	Path    string `json:"path"`
	Version int    `json:"version,omitzero" doc:"By default, the latest"`
	To      string `json:"to" doc:"The absolute path of the file, or of the folder to put it in"`
	Replace bool   `json:"replace,omitzero" doc:"Overwrite a file that is there"`
}

// An OutputSaved says where the copy is, or would be.
type OutputSaved struct {
	Path  string `json:"path"`
	Saved bool   `json:"saved" doc:"If not, a file is there already, and nothing was changed"`
}

func saveOutput(ctx context.Context, s session, in OutputSaving) (result OutputSaved, err error) {
	output, _, err := s.output(ctx, OutputRef{in.Chat, in.Body.Path, in.Body.Version})
	if err != nil {
		return result, err
	}
	data, err := s.chat(in.Chat).Blobs().Read(output.Blob)
	if err != nil {
		return result, err
	}
	current, err := getChat(ctx, s, ChatRef{in.Chat})
	if err != nil {
		return result, err
	}
	if current.Folders, err = s.Reachable(ctx, s.owner, current.Folders); err != nil {
		return result, err
	}
	env := tool.Env{Workspace: current.Workspace, Folders: current.Folders}
	result.Path, result.Saved, err = files.Deliver(s.DataDir, env, in.Body.To, path.Base(output.Path), data, in.Body.Replace)
	return result, err
}
