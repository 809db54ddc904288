package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	local "tidebreak/internal/app"
	"tidebreak/internal/frame"
	"tidebreak/internal/problem"
)

func (a *app) appImport() *cobra.Command {
	var in api.AppImport
	command := a.command("import DIR", "Publish a folder with index.html and manifest.json, or its zip file, and print the app's id", func(ctx context.Context, args []string) (err error) {
		if in.Body, err = readUpload(args[0]); err != nil {
			return err
		}
		detail, err := api.ImportApp.Call(ctx, a.client, in)
		if err == nil {
			a.out.line(plain, detail.ID)
		}
		return err
	})
	command.Flags().StringVar(&in.App, "app", "", "append it to the app with this `ID`")
	command.Flags().StringVar(&in.Note, "note", "", "a few words of `TEXT` for its history")
	return command
}

func readUpload(name string) (upload api.AppUpload, err error) {
	if info, statErr := os.Stat(name); statErr != nil || !info.Mode().IsRegular() {
		upload.Files, err = readBundle(name)
	} else if err = local.CheckSize(1, info.Size()/2); err == nil { // An archive can be a little larger than its files.
		upload.Zip, err = os.ReadFile(name)
	}
	return upload, err
}

// readBundle leaves out hidden files, such as .git and .env, and follows no link out of the folder.
func readBundle(dir string) (frame.Files, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, problem.Invalid.Errorf("That folder can't be read (%w). Name the one that holds the app's index.html and manifest.json.", err)
	}
	defer root.Close()
	bundle, size := frame.Files{}, int64(0)
	return bundle, fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden, err == nil && entry.IsDir():
			return nil
		}
		info, statErr := root.Stat(name)
		if err = errors.Join(err, statErr); err == nil && !info.Mode().IsRegular() {
			err = errors.New("it is not a regular file")
		}
		if err == nil {
			size += info.Size()
			if err := local.CheckSize(len(bundle)+1, size); err != nil {
				return err
			}
			bundle[name], err = root.ReadFile(name)
		}
		if err != nil {
			return problem.Invalid.Errorf("%s can't be imported (%w). Put a plain copy in its place, or remove it.", name, err)
		}
		return nil
	})
}

func (a *app) appExport() *cobra.Command {
	return a.command("export ID DIR [REVISION]", "Write an app into a new folder, without its grant or storage", func(ctx context.Context, args []string) error {
		ref, err := a.revision(ctx, args[0], args[2:])
		if err != nil {
			return err
		}
		bundle, err := api.ExportApp.Call(ctx, a.client, ref)
		if err != nil {
			return err
		}
		if entries, _ := os.ReadDir(args[1]); len(entries) > 0 { // Any other fault shows in writing.
			return problem.Invalid.Errorf("%s is not empty, and nothing is overwritten. Name a new folder.", args[1])
		}
		if err := writeBundle(args[1], bundle.Files); err != nil {
			return fmt.Errorf("The app could not be written to %s: %w", args[1], err)
		}
		return a.done(nil, "Wrote revision %d to %s.", ref.Revision, args[1])
	})
}

func writeBundle(dir string, bundle frame.Files) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, content := range bundle {
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.WriteFile(name, content, 0o666)); err != nil {
			return err
		}
	}
	return nil
}
