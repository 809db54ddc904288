package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/files"
	"tidebreak/internal/turn/chat"
)

// The operations on files.
var (
	ReadFile        = define("read-file", "GET /chats/{chat}/file", "Read a text file, a Word document or a workbook that the chat can reach", readFile)
	Undo            = define("undo", "POST /chats/{chat}/undo", "Take back what the file tools changed in connected folders", undo)
	ListDirectories = defineAdmin("list-directories", "GET /directories", "List the folders in a folder of this machine, to choose one to connect", listDirectories)
)

// FileRef names a file as the model would.
type FileRef struct {
	Chat string `path:"chat"`
	Path string `query:"path" required:"true" doc:"Relative to the workspace, or absolute in a connected folder"`
}

func readFile(ctx context.Context, s session, in FileRef) (OutputPreview, error) {
	current, err := getChat(ctx, s, ChatRef{in.Chat})
	if err == nil {
		current.Folders, err = s.Reachable(ctx, s.owner, current.Folders)
	}
	if err != nil {
		return OutputPreview{}, err
	}
	env := tool.Env{Workspace: current.Workspace, Folders: current.Folders}
	if !slices.Contains([]string{"docx", "xlsx", "xlsm"}, extensionOf(in.Path)) {
		text, err := files.Read(s.DataDir, env, in.Path)
		return OutputPreview{Text: text}, err
	}
	content, err := files.Bytes(s.DataDir, env, in.Path)
	if err != nil {
		return OutputPreview{}, err
	}
	// The reader opens a file by its name, which in a user's folder could lead elsewhere by then.
	copied, err := os.CreateTemp("", "tidebreak-preview-")
	if err != nil {
		return OutputPreview{}, err
	}
	defer os.Remove(copied.Name()) //nolint:errcheck // The system clears what is left.
	defer copied.Close()           //nolint:errcheck // It is about to go.
	if _, err := copied.WriteAt(content, 0); err != nil {
		return OutputPreview{}, err
	}
	return previewFile(ctx, copied, filepath.Base(in.Path))
}

// UndoRequest is the request to undo.
type UndoRequest struct {
	Chat string `path:"chat"`
	Body UndoChoice
}

// An UndoChoice says what to undo.
type UndoChoice struct {
	Calls  []string `json:"calls,omitempty" doc:"By default, those of the last turn that has any left to undo"`
	Anyway bool     `json:"anyway,omitzero" doc:"Go ahead in spite of warnings"`
}

// An UndoResult has warnings and nothing undone, unless there were none or they were overruled.
type UndoResult struct {
	Undone   []string `json:"undone" doc:"The calls' summaries"`
	Warnings []string `json:"warnings" doc:"What has changed since the calls"`
}

func undo(ctx context.Context, s session, in UndoRequest) (UndoResult, error) {
	c, result := s.chat(in.Chat), UndoResult{Undone: []string{}}
	lock, err := c.LockUndoing(ctx)
	if err != nil {
		return result, err
	}
	defer lock.Close()
	var chosen []chat.Undoable
	var refusal error
	if err := c.View(ctx, func(state *chat.State) { chosen, refusal = state.ToUndo(in.Body.Calls) }); err != nil || refusal != nil {
		return result, errors.Join(err, refusal)
	}
	if !s.user.Admin {
		return result, errNoFolders
	}
	env := tool.Env{Workspace: c.Workspace(), Blobs: c.Blobs()}
	var changes []tool.Changes
	for _, each := range chosen {
		for _, folder := range each.Folders {
			if folder.Writable && !slices.Contains(env.Folders, folder) {
				env.Folders = append(env.Folders, folder)
			}
		}
		changes = append(changes, each.Changes)
	}
	u, err := files.NewUndoing(s.DataDir, env)
	if err != nil {
		return result, err
	}
	if result.Warnings = orEmpty(u.Warnings(changes)); len(result.Warnings) > 0 && !in.Body.Anyway {
		return result, nil
	}

	ctx = context.WithoutCancel(ctx) // A closed tab doesn't leave it half done.
	var undone chat.Undone
	for _, each := range chosen {
		left, failure := u.Undo(ctx, each.Changes, in.Body.Anyway)
		if failure != nil {
			err = errors.Join(err, problem.Conflict.Errorf("Undoing stopped at “%s”. %w", each.Summary, failure))
			break
		}
		if left > 0 && left == len(each.Changes.Moves) {
			err = errors.Join(err, problem.Conflict.Errorf("“%s” was not undone, since nothing could be moved back. Clear what is in the way, and undo it again.", each.Summary))
			continue
		} else if left > 0 {
			each.Summary += fmt.Sprintf(" (but for %d that could not be moved back)", left)
		}
		undone.Calls, undone.Summaries = append(undone.Calls, each.Call), append(undone.Summaries, each.Summary)
	}
	if result.Undone = orEmpty(undone.Summaries); undone.Calls != nil {
		err = errors.Join(err, c.Update(ctx, func(*chat.State) ([]chat.Event, error) { return []chat.Event{undone}, nil }))
	}
	return result, err
}

// DirectoryRef names a folder of this machine.
type DirectoryRef struct {
	Path string `query:"path" doc:"Absolute, or starting with ~. By default, the home folder."`
}

// A Directory is a folder with the folders in it, hidden ones aside.
type Directory struct {
	Path    string   `json:"path"`
	Parent  string   `json:"parent,omitempty"`
	Folders []string `json:"folders" doc:"Their absolute paths, by name"`
	More    int      `json:"more,omitzero" doc:"How many were left out, past the first 1,000"`
	Files   int      `json:"files" doc:"How many files it holds, beside those"`
}

func listDirectories(_ context.Context, s session, in DirectoryRef) (dir Directory, err error) {
	// File managers copy a path with quotes around it.
	path := strings.Trim(strings.TrimSpace(in.Path), `"`)
	if first, rest, _ := strings.Cut(filepath.ToSlash(path), "/"); path == "" || first == "~" {
		home, _ := os.UserHomeDir() // Without one, the path is refused as relative.
		path = filepath.Join(home, rest)
	}
	if dir.Path, err = s.connectable(path); err != nil {
		return dir, err
	}
	if parent := filepath.Dir(dir.Path); parent != dir.Path {
		dir.Parent = parent
	}
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		return dir, problem.Invalid.Errorf("The folder can't be read: %w. Check its permissions.", err)
	}
	dir.Folders = []string{}
	for _, entry := range entries {
		path, isDir := filepath.Join(dir.Path, entry.Name()), entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(path)
			isDir = err == nil && info.IsDir()
		}
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case isDir:
			dir.Folders = append(dir.Folders, path)
		default:
			dir.Files++
		}
	}
	slices.SortFunc(dir.Folders, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	dir.More = max(0, len(dir.Folders)-1000)
	dir.Folders = dir.Folders[:len(dir.Folders)-dir.More]
	return dir, nil
}
