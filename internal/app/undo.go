package app

import (
	"context"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
	"tidebreak/internal/tool/files"
)

// The most that is kept of what one user's app has written over or removed. The oldest goes first.
const (
	keptFor   = 30 * 24 * time.Hour
	keptBytes = 256 << 20
)

// An oldFile is what a call is about to write over or remove.
type oldFile struct {
	folder, path string
	content      []byte
}

// oldFileAt returns nil if the call would destroy nothing.
func oldFileAt(folder, name string, path files.Path) (*oldFile, error) {
	if !path.IsFile() {
		return nil, nil //nolint:nilnil // There is none.
	}
	content, err := path.Bytes()
	if err != nil {
		return nil, problem.Invalid.Errorf("Nothing was changed, since the present content could not be kept for undoing. %w", err)
	}
	return &oldFile{folder, name, append([]byte{}, content...)}, nil
}

// keep is part of the transaction that announces the call.
func (old *oldFile) keep(ctx context.Context, tx *db.Tx, r record, e *LogEntry) error {
	if err := tx.Queue(ctx, `INSERT INTO app_old_files (app, owner, number, at, total, folder, path, content)
		VALUES ($1, $2, $3, $4, $5 + COALESCE((SELECT total FROM app_old_files WHERE app = $1 AND owner = $2 ORDER BY number DESC LIMIT 1), 0), $6, $7, $8)`,
		r.id, r.owner, e.Number, e.At.UnixMilli(), int64(len(old.content)), old.folder, old.path, old.content); err != nil {
		return err
	}
	return tx.Queue(ctx, `DELETE FROM app_old_files WHERE app = $1 AND owner = $2 AND number < (SELECT number FROM app_old_files WHERE app = $1 AND owner = $2
		AND total > (SELECT total FROM app_old_files WHERE app = $1 AND owner = $2 AND number = $3) - $4 ORDER BY number LIMIT 1)`,
		r.id, r.owner, e.Number, int64(keptBytes))
}

// KeepTidy drops old files when their time is up, also of apps that write no more, until ctx ends.
func (l *Library) KeepTidy(ctx context.Context) {
	for more := true; more; more = sleep.For(ctx, 24*time.Hour) {
		_, _ = l.db.Exec(ctx, `DELETE FROM app_old_files WHERE at < $1`, time.Now().Add(-keptFor).UnixMilli()) // Or else tomorrow.
	}
}

// Undo puts back the file that a call wrote over or removed. It needs no grant, and is a call in the log, which can be undone in turn.
func (l *Library) Undo(ctx context.Context, owner, id string, number int64) (LogEntry, error) {
	r, err := l.load(ctx, owner, id)
	if err != nil {
		return LogEntry{}, err
	}
	t := l.throttle(owner, id)
	t.changing.Lock()
	defer t.changing.Unlock()
	var connection string
	kept, err := db.All(ctx, l.db, func(scan db.Scan) (old oldFile, err error) {
		err = scan(&connection, &old.folder, &old.path, &old.content)
		return old, err
	}, `SELECT connection, folder, path, content FROM app_old_files JOIN app_calls USING (app, owner, number) WHERE app = $1 AND owner = $2 AND number = $3`, id, owner, number)
	if err != nil {
		return LogEntry{}, err
	} else if len(kept) == 0 {
		return LogEntry{}, problem.NotFound.Errorf("No file is kept for call %d. See `tidebreak app log %s`.", number, id)
	}
	old, entry := kept[0], entryFor(r, Call{Connection: connection, Operation: "undo"})
	entry.Target, entry.Writes = old.path, true
	path, err := l.kinds[Folder].(folderKind).path(ctx, owner, old.folder, old.path)
	if err == nil {
		err = path.CheckChange()
	}
	if err == nil {
		entry.replaces, err = oldFileAt(old.folder, old.path, path)
	}
	if err == nil {
		err = l.log(ctx, r, &entry)
	}
	if err != nil {
		return entry, err
	}
	outcome := Done
	if err = path.Save(old.content); err != nil {
		outcome = Failed
	}
	entry = entry.ended(outcome, err)
	_ = l.log(ctx, r, &entry) // The result matters more than its line in the log.
	return entry, err
}
