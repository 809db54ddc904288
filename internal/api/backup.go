package api

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"tidebreak/internal/backup"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

// The operations on the data as a whole.
var (
	Backup    = defineDownload("backup", "/backup", "Download a backup of all users' data (the operator only)", downloadBackup)
	ForgetKey = define("forget-key", "DELETE /sealing-key", "Give up on a lost sealing key, so that secrets can be entered again (the operator only)", forgetKey)
)

var errNotOperator = problem.Forbidden.Errorf("That concerns every user's data, so only the operator may do it. Run the command on the server.")

func forgetKey(ctx context.Context, s session, _ None) (None, error) {
	if s.owner != users.OperatorID {
		return None{}, errNotOperator
	}
	return None{}, s.Secrets.ForgetLostKey(ctx)
}

// downloadBackup makes all of it first, so that a failure is an error and not a short file.
func downloadBackup(ctx context.Context, s session, _ None) (attachment, error) {
	if s.owner != users.OperatorID {
		return attachment{}, errNotOperator
	}
	dir, err := backup.Scratch(s.DataDir)
	if err != nil {
		return attachment{}, err
	}
	file, err := os.Create(filepath.Join(dir, "backup.zip"))
	if err != nil {
		return attachment{}, errors.Join(err, os.RemoveAll(dir))
	}
	made := scratchFile{file}
	err = backup.Write(ctx, s.DB, s.DataDir, file)
	size, sizeErr := file.Seek(0, io.SeekCurrent)
	_, rewindErr := file.Seek(0, io.SeekStart)
	if err = errors.Join(err, sizeErr, rewindErr); err != nil {
		return attachment{}, errors.Join(err, made.Close())
	}
	return attachment{time.Now().Format("tidebreak-2006-01-02.zip"), size, made}, nil
}

// A scratchFile takes its directory with it.
type scratchFile struct{ *os.File }

func (f scratchFile) Close() error {
	return errors.Join(f.File.Close(), os.RemoveAll(filepath.Dir(f.Name())))
}
