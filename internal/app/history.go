package app

import (
	"context"
	"encoding/json"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/frame"
	"tidebreak/internal/problem"
)

// A Revision is a line of an app's history.
type Revision struct {
	Number int       `json:"number"`
	At     time.Time `json:"at"`
	Note   string    `json:"note,omitempty"`
	Chat   string    `json:"chat,omitempty" doc:"The chat that published it, which may have been deleted"`
}

// History returns an app's revisions, the newest first. Of someone else's app, it gives only the current one.
func (l *Library) History(ctx context.Context, owner, id string) ([]Revision, error) {
	if r, err := l.load(ctx, owner, id); err != nil {
		return nil, err
	} else if r.sharedBy != "" {
		return []Revision{{Number: r.revision, At: r.updated}}, nil
	}
	return db.All(ctx, l.db, func(scan db.Scan) (r Revision, err error) {
		var at int64
		err = scan(&r.Number, &at, &r.Note, &r.Chat)
		r.At = time.UnixMilli(at)
		return r, err
	}, `SELECT number, at, note, chat FROM app_revisions WHERE owner = $1 AND app = $2 ORDER BY number DESC`, owner, id)
}

// Files returns a revision as a folder would hold it. No grant and no path of this machine is in it.
func (l *Library) Files(ctx context.Context, owner, id string, number int) (frame.Files, error) {
	r, err := l.load(ctx, owner, id)
	switch {
	case err != nil:
		return nil, err
	case number < 1 || number > r.revision:
		return nil, problem.NotFound.Errorf("%s has no revision %d. Its revisions are 1 to %d.", r.manifest.Name, number, r.revision)
	case number < r.revision && r.sharedBy != "": // It may hold what its owner took out before sharing.
		return nil, problem.Forbidden.Errorf("Only %s sees the earlier revisions of %s. The current one is %d.", r.sharedBy, r.manifest.Name, r.revision)
	}
	listing, err := db.One(ctx, l.db, db.Column[[]byte], `SELECT files FROM app_revisions WHERE app = $1 AND number = $2`, id, number)
	if err = orNoApp(err, id); err != nil {
		return nil, err
	}
	var hashes map[string]string
	if err := json.Unmarshal(listing, &hashes); err != nil {
		return nil, err
	}
	bundle := frame.Files{}
	for name, hash := range hashes {
		if bundle[name], err = db.One(ctx, l.db, db.Column[[]byte], `SELECT content FROM app_files WHERE app = $1 AND hash = $2`, id, hash); err != nil {
			return nil, orNoApp(err, id)
		}
	}
	return bundle, nil
}

// Changes compares a revision with the one before.
func (l *Library) Changes(ctx context.Context, owner, id string, number int) ([]Change, error) {
	after, err := l.Files(ctx, owner, id, number)
	var before frame.Files
	if err == nil && number > 1 {
		before, err = l.Files(ctx, owner, id, number-1)
	}
	return compare(before, after), err
}

type revisionKey struct {
	app    string
	number int
}

// Granted returns the number of the current revision, if that has consent.
func (l *Library) Granted(ctx context.Context, owner, id string) (int, error) {
	r, _, err := l.granted(ctx, owner, id)
	return r.revision, err
}

// Frame returns what serves a revision for as long as it is current and granted.
func (l *Library) Frame(owner, id string, revision int) frame.Loader {
	key := revisionKey{id, revision}
	return func(ctx context.Context) (frame.Content, error) {
		r, _, err := l.granted(ctx, owner, id)
		if err == nil && r.revision != key.number {
			err = problem.Conflict.Errorf("%s has a newer revision. Open it again.", r.manifest.Name)
		}
		bundle, cached := l.bundles.Get(key)
		if err == nil && !cached {
			if bundle, err = l.Files(ctx, owner, id, key.number); err == nil {
				l.bundles.Add(key, bundle)
			}
		}
		if err != nil {
			return frame.Content{}, err
		}
		return frame.Content{Files: bundle, Kit: true, Storage: func(ctx context.Context) (map[string]string, error) { return l.Storage(ctx, owner, id) }}, nil
	}
}

// Size returns how many bytes the files of an owner's apps take, and what apps have stored for them.
// It leaves out apps that are no longer shared with them, since they can't free that.
func (l *Library) Size(ctx context.Context, owner string) (int64, error) {
	condition, args, err := usable(ctx, l.db, owner)
	if err != nil {
		return 0, err
	}
	return db.One(ctx, l.db, db.Column[int64], `SELECT
		(SELECT COALESCE(SUM(octet_length(content)), 0) FROM app_files WHERE app IN (SELECT id FROM apps WHERE owner = $1)) +
		(SELECT COALESCE(SUM(octet_length(o.content)), 0) FROM apps a JOIN app_old_files o ON o.app = a.id AND o.owner = $1 WHERE `+condition+`) +
		(SELECT COALESCE(SUM(s.size), 0) FROM apps a JOIN app_storage s ON s.app = a.id AND s.owner = $1 WHERE `+condition+`)`, args...)
}
