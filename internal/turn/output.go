package turn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"tidebreak/internal/blob"
	"tidebreak/internal/snapshot"
	"tidebreak/internal/turn/chat"
)

const (
	outputFolder   = "output"
	maxOutputs     = 500
	maxOutputSize  = 100 << 20
	maxOutputsSize = 2 << 30
	// maxNamed bounds how many of the things left out are named one by one.
	maxNamed = 20
)

var (
	errOutputSize  = fmt.Errorf("An output can be %d MiB at most. Split or compress it.", maxOutputSize>>20)
	errOutputCount = fmt.Errorf("A chat keeps %d outputs at most. Put many files in one archive, under a name that is already an output, or start a new chat.", maxOutputs)
	errOutputsSize = fmt.Errorf("A chat keeps %d GiB of outputs at most, counting every version. Start a new chat.", maxOutputsSize>>30)
)

// keepOutputs returns the events that record what is new in output/. It is called
// after whatever may have changed the workspace, and before a turn's answer is recorded.
func (w *worker) keepOutputs(ctx context.Context) []chat.Event {
	if _, err := os.Lstat(filepath.Join(w.claim.Workspace(), outputFolder)); err != nil {
		return nil
	}
	// Only a chat's one worker adds versions, so the shelf is still this when they are recorded.
	var shelf chat.Shelf
	if w.claim.View(ctx, func(s *chat.State) { shelf = s.Shelf() }) != nil {
		return nil // A journal that can't be read fails the next record too, which reports it.
	}
	if kept := newOutputs(w.claim.Workspace(), w.claim.Blobs(), shelf, time.Now()); kept.Outputs != nil || kept.LeftOut != nil {
		return []chat.Event{kept}
	}
	return nil
}

// A keeper makes one pass over output/.
type keeper struct {
	blobs blob.Dir
	shelf chat.Shelf
	now   time.Time

	kept    chat.OutputsKept
	count   int   // of outputs, with those just kept
	size    int64 // likewise
	leftOut int
}

// newOutputs stores what differs from the shelf. Every blob that it names is on disk.
func newOutputs(workspace string, blobs blob.Dir, shelf chat.Shelf, now time.Time) chat.OutputsKept {
	k := &keeper{blobs: blobs, shelf: shelf, now: now, count: len(shelf.Latest), size: shelf.Size}
	if err := walkOutputs(workspace, k.keep, k.leaveOut); err != nil {
		k.tell("", err)
	} else if k.leftOut > maxNamed {
		k.tell("", fmt.Errorf("Besides those named, more of what it holds was not kept: %d in all. Leave only finished files there.", k.leftOut))
	}
	return k.kept
}

func (k *keeper) leaveOut(path string, reason error) {
	if k.leftOut++; k.leftOut <= maxNamed {
		k.tell(path, reason)
	}
}

// tell gives each reason once.
func (k *keeper) tell(path string, reason error) {
	text := reason.Error()
	// The system's own error may name a temporary file, which would make it news each time.
	if e, ok := errors.AsType[*fs.PathError](reason); ok {
		text = fmt.Sprintf("Copying failed (%v), and is tried again after each change to the workspace.", e.Err)
	}
	if k.shelf.LeftOut[path] != text {
		k.kept.LeftOut = append(k.kept.LeftOut, chat.LeftOut{Path: path, Reason: text})
	}
}

func (k *keeper) keep(file outputFile) error {
	latest, known := k.shelf.Latest[file.path]
	if known && latest.Size == file.info.Size() {
		if name, err := k.hash(file); err != nil || name == latest.Blob {
			return err
		}
	}
	switch {
	case file.info.Size() > maxOutputSize:
		return errOutputSize
	case !known && k.count >= maxOutputs:
		return errOutputCount
	case k.size+file.info.Size() > maxOutputsSize:
		return errOutputsSize
	}
	name, err := k.read(file, k.blobs.PutFrom)
	if err != nil {
		return err
	}
	if k.size += file.info.Size(); !known {
		k.count++
	}
	k.kept.Outputs = append(k.kept.Outputs, chat.Output{Path: file.path, Version: latest.Version + 1, Blob: name, Size: file.info.Size(), At: k.now.UTC()})
	return nil
}

// A stamp changes whenever a file's content does.
type stamp struct {
	blobs                   blob.Dir
	path                    string
	size, modified, changed int64
}

// hashes spares reading the files that haven't changed.
var hashes = sync.OnceValue(func() *lru.Cache[stamp, string] {
	cache, _ := lru.New[stamp, string](20 * maxOutputs) // It fails only for a size below 1.
	return cache
})

func (k *keeper) stamp(file outputFile) stamp {
	return stamp{k.blobs, file.path, file.info.Size(), file.info.ModTime().UnixNano(), snapshot.ChangeTime(file.info).UnixNano()}
}

func (k *keeper) hash(file outputFile) (string, error) {
	if name, ok := hashes().Get(k.stamp(file)); ok {
		return name, nil
	}
	return k.read(file, blob.NameOf)
}

// read streams a file through something that gives its blob's name.
func (k *keeper) read(file outputFile, through func(io.Reader) (string, int64, error)) (string, error) {
	content, err := file.open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	name, size, err := through(io.LimitReader(content, file.info.Size()+1))
	switch {
	case err != nil:
		return "", err
	case size != file.info.Size():
		return "", errOutputChanged
	case k.now.Sub(snapshot.ChangeTime(file.info)) > snapshot.Settling:
		hashes().Add(k.stamp(file), name)
	}
	return name, nil
}
