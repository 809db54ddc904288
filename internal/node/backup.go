package node

import (
	"context"
	"io"
	"os"
	"time"

	"tidebreak/internal/backup"
)

// Backup writes all that users have stored.
func (n *Node) Backup(ctx context.Context, to io.Writer) error {
	return backup.Write(ctx, n.server.DB, n.server.DataDir, to)
}

// Restore puts a backup in place of what a data folder holds, if confirm agrees. It returns where that has gone, if there was anything.
func Restore(ctx context.Context, file, dataDir string, confirm func(made time.Time) error) (aside string, err error) {
	archive, err := backup.Open(file)
	if err != nil {
		return "", err
	}
	defer archive.Close() //nolint:errcheck // It is only read.
	if err := confirm(archive.Made); err != nil {
		return "", err
	}
	if dataDir, err = makeDataDir(dataDir); err != nil {
		return "", err
	}
	return archive.Restore(ctx, dataDir, os.Getenv("TIDEBREAK_DATABASE_URL"))
}

// CheckKey says why stored secrets can't be opened, if they can't.
func (n *Node) CheckKey(ctx context.Context) error {
	_, err := n.server.Secrets.Check(ctx)
	return err
}
