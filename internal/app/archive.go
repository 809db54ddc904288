package app

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/frame"
	"tidebreak/internal/problem"
)

// Zip packs a bundle as a folder of this name.
func Zip(folder string, bundle frame.Files) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(bundle)) {
		file, err := writer.CreateHeader(&zip.FileHeader{Name: folder + "/" + name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = file.Write(bundle[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

// Unzip returns what lies beside an archive's outermost manifest, hidden files aside. Publishing checks the names.
func Unzip(content []byte) (frame.Files, error) {
	unreadable := func(err error) error {
		return problem.Invalid.Errorf("This can't be read as a zip file (%w). Export the app again, or import its folder.", err)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, unreadable(err)
	}
	root, found := "", false
	for _, file := range archive.File {
		if dir, name := path.Split(file.Name); name == manifestFile && (!found || len(dir) < len(root)) {
			root, found = dir, true
		}
	}
	bundle, size := frame.Files{}, int64(0)
	for _, file := range archive.File {
		name, inside := strings.CutPrefix(file.Name, root)
		if !inside || !file.Mode().IsRegular() || strings.Contains("/"+name, "/.") {
			continue
		}
		reader, err := file.Open()
		if err != nil {
			return nil, unreadable(err)
		}
		bundle[name], err = io.ReadAll(io.LimitReader(reader, MaxBytes-size+1))
		if err = errors.Join(err, reader.Close()); err != nil {
			return nil, unreadable(err)
		}
		size += int64(len(bundle[name]))
		if err := CheckSize(len(bundle), size); err != nil {
			return nil, err
		}
	}
	return bundle, nil
}
