package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/node"
	"tidebreak/internal/problem"
)

func (a *app) backupCommand() *cobra.Command {
	command := a.command("backup FILE", "Save all chats, apps and settings to a zip file, also while Tidebreak runs", func(ctx context.Context, args []string) error {
		if info, err := os.Stat(args[0]); err == nil && !info.Mode().IsRegular() {
			return problem.Invalid.Errorf("%s is not a file. Name the one to write, such as %s.", args[0], filepath.Join(args[0], "tidebreak.zip"))
		} else if err == nil {
			if err := a.confirm(ctx, "Replace "+args[0]+"?"); err != nil {
				return err
			}
		}
		file, err := os.CreateTemp(filepath.Dir(args[0]), filepath.Base(args[0])+".partial-")
		if err != nil {
			return problem.Invalid.Errorf("The backup can't be written there (%w). Name a file in a folder that exists.", errors.Unwrap(err))
		}
		a.log.status("Backing up…")
		err = a.writeBackup(ctx, file)
		size, _ := file.Seek(0, io.SeekCurrent) // It is only reported.
		if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
			if errors.Is(err, syscall.ENOSPC) {
				err = problem.DiskFull.Errorf("There is no room for the backup. Free some space, or name a file on another disk.")
			}
			return errors.Join(err, os.Remove(file.Name()))
		}
		return a.done(os.Rename(file.Name(), args[0]), "Saved %s to %s. It holds your chats unencrypted, and not the key that seals your secrets.", humanize.Bytes(uint64(size)), args[0])
	})
	return command
}

func (a *app) writeBackup(ctx context.Context, file *os.File) error {
	if a.node != nil {
		buffered := bufio.NewWriterSize(file, 1<<20)
		return errors.Join(a.node.Backup(ctx, buffered), buffered.Flush())
	}
	content, err := api.Backup.Open(ctx, a.client, api.None{})
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(file, content)
	return err
}

func (a *app) restoreCommand() *cobra.Command {
	command := a.command("restore FILE", "Put a backup in place of the present data, which is moved aside", nil)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if a.began = true; a.server != "" {
			return problem.Invalid.Errorf("A running server can't be restored. Stop it, and run this on its machine without --server.")
		}
		dir, err := node.DataDir()
		if err != nil {
			return err
		}
		aside, err := node.Restore(ctx, args[0], dir, func(made time.Time) error {
			return a.confirm(ctx, fmt.Sprintf("Put the backup of %s in place of what is in %s?", when(made), dir))
		})
		if aside != "" {
			a.log.line(dim, "What was there is in "+aside+". Delete that once you are sure.")
		}
		if err == nil {
			err = a.connect(ctx)
		}
		if err != nil {
			return err
		}
		if err := a.node.CheckKey(ctx); err != nil {
			a.log.line(yellow, err.Error())
		}
		return a.done(nil, "Restored. Turns that were under way are stopped, schedules are paused, and standing grants, apps' consent and API tokens are revoked, since the backup doesn't know what became of them.")
	}
	return command
}
