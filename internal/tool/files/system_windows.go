package files

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const errCrossDevice = windows.ERROR_NOT_SAME_DEVICE

// renameNoReplace fails with [fs.ErrExist] if the new name is taken, even in a
// race. It goes by the names of the two directories, which were just opened
// link-free, since os.Root has no rename from one root to another.
func renameNoReplace(source *os.Root, from string, target *os.Root, to string) error {
	oldPath, err := windows.UTF16PtrFromString(filepath.Join(source.Name(), from))
	if err != nil {
		return err
	}
	newPath, err := windows.UTF16PtrFromString(filepath.Join(target.Name(), to))
	if err != nil {
		return err
	}
	return windows.MoveFileEx(oldPath, newPath, windows.MOVEFILE_WRITE_THROUGH)
}

// copyOwner does nothing: a new file takes its access list from its directory.
func copyOwner(*os.File, fs.FileInfo) {}
