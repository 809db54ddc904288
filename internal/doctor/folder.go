package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"

	"tidebreak/internal/disk"
)

const (
	lowSpace = 1 << 30
	noSpace  = 50 << 20
)

func checkFolder(dir string) Check {
	const name = "Data folder"
	probe, err := os.CreateTemp(dir, "doctor-")
	if err == nil {
		err = cmp.Or(probe.Close(), os.Remove(probe.Name()))
	}
	if err != nil {
		return Check{name, Failed, fmt.Sprintf("%s can't be written (%v). Make it a folder that you own, or set TIDEBREAK_DATA_DIR to another.", dir, errors.Unwrap(err))}
	}
	if runtime.GOOS == "windows" { // Its modes say nothing of other users.
		return Check{name, OK, dir + " can be written."}
	}
	if !isShared(dir) {
		return Check{name, OK, dir + " can be written, and is private."}
	}
	remedy := "Run `chmod -R go= '" + strings.ReplaceAll(dir, "'", `'\''`) + "'`." // A shell expands nothing in these quotes.
	entries, _ := os.ReadDir(dir)                                                  // It was just written.
	for _, entry := range entries {
		if isShared(filepath.Join(dir, entry.Name())) {
			return Check{name, Failed, fmt.Sprintf("Other users can open %s in %s. %s", entry.Name(), dir, remedy)}
		}
	}
	return Check{name, Warning, fmt.Sprintf("Other users can look into %s, though its files are private. %s", dir, remedy)}
}

func isShared(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&0o077 != 0
}

func checkSpace(dir string) Check {
	const name, remedy = "Disk space", " Free some, for instance by deleting old chats."
	free, err := disk.Free(dir)
	found := humanize.Bytes(free) + " is free."
	switch {
	case err != nil:
		return Check{name, Warning, fmt.Sprintf("It can't be measured (%v). Mend the data folder first.", err)}
	case free < noSpace:
		return Check{name, Failed, "Only " + found + remedy}
	case free < lowSpace:
		return Check{name, Warning, "Only " + found + remedy}
	}
	return Check{name, OK, found}
}
