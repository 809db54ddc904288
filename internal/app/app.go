// Package app keeps local apps, and brokers all that they do.
//
// An app is a list of revisions that is only appended to. Its bundle is
// untrusted, and its manifest is what the user consents to. A grant names the
// manifest's capabilities together with what each stood for at the time, so it
// stops matching by itself when either changes. Each call is checked against both.
package app

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"tidebreak/internal/db"
	"tidebreak/internal/frame"
	"tidebreak/internal/host"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest"
)

// A Library holds every owner's apps. It is safe for concurrent use.
type Library struct {
	db      *db.DB
	changed func(owner string)
	dataDir string
	kinds   map[Kind]kind

	bundles   *lru.Cache[revisionKey, frame.Files]
	throttles sync.Map // of *throttle, by app
}

// New starts nothing. It calls changed after a chat has published.
func New(database *db.DB, dataDir string, apis *rest.APIs, keeper host.Keeper, changed func(owner string)) *Library {
	bundles, _ := lru.New[revisionKey, frame.Files](4) // Only a size below one is an error.
	return &Library{db: database, changed: changed, dataDir: dataDir, bundles: bundles, kinds: map[Kind]kind{
		API:    apiKind{apis},
		Folder: folderKind{dataDir, keeper},
	}}
}

// A Summary is an app's line in the library.
type Summary struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Revisions   int       `json:"revisions" doc:"How many there are, and so the number of the current one"`
	Updated     time.Time `json:"updated"`
	Granted     bool      `json:"granted" doc:"The user has consented to what it can reach now"`
}

// A record is an app as of its current revision.
type record struct {
	owner, id string
	revision  int
	updated   time.Time
	manifest  Manifest
	folders   map[string]string // each name's path
	granted   string            // encoded terms, which may have lapsed, or nothing
}

const selectRecords = `SELECT a.owner, a.id, a.revision, a.updated, r.manifest, a.folders, a.granted
	FROM apps a JOIN app_revisions r ON r.app = a.id AND r.number = a.revision WHERE a.owner = $1`

func readRecord(scan db.Scan) (r record, err error) {
	var updated int64
	var manifest, folders []byte
	if err := scan(&r.owner, &r.id, &r.revision, &updated, &manifest, &folders, &r.granted); err != nil {
		return r, err
	}
	r.updated = time.UnixMilli(updated)
	return r, errors.Join(json.Unmarshal(manifest, &r.manifest), json.Unmarshal(folders, &r.folders))
}

func (l *Library) load(ctx context.Context, owner, id string) (record, error) {
	r, err := db.One(ctx, l.db, readRecord, selectRecords+` AND a.id = $2`, owner, db.Text(id))
	return r, orNoApp(err, id)
}

func (l *Library) loadAll(ctx context.Context, owner string) ([]record, error) {
	return db.All(ctx, l.db, readRecord, selectRecords+` ORDER BY a.updated DESC, a.id`, owner)
}

// named returns the apps that a model may mean by an id or a name.
func named(all []record, reference string) (found []record) {
	for _, r := range all {
		if r.id == reference || strings.EqualFold(r.manifest.Name, strings.TrimSpace(reference)) {
			found = append(found, r)
		}
	}
	return found
}

// lock holds an app's row until the commit, and returns its current revision and grant.
func lock(ctx context.Context, tx *db.Tx, owner, id string) (record, error) {
	r, err := db.One(ctx, tx, func(scan db.Scan) (r record, err error) {
		err = scan(&r.revision, &r.granted)
		return r, err
	}, `SELECT revision, granted FROM apps WHERE owner = $1 AND id = $2`+tx.ForUpdate, owner, db.Text(id))
	return r, orNoApp(err, id)
}

func orNoApp(err error, id string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return problem.NotFound.Errorf("There is no app %.100q. See `tidebreak app list`.", id)
	}
	return err
}

// List returns an owner's apps, the last updated first.
func (l *Library) List(ctx context.Context, owner string) ([]Summary, error) {
	records, err := l.loadAll(ctx, owner)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(records))
	for i, r := range records {
		var now terms
		if r.granted != "" {
			if now, err = l.terms(ctx, r); err != nil {
				return nil, err
			}
		}
		summaries[i] = r.summary(now)
	}
	return summaries, nil
}

func (r record) summary(now terms) Summary {
	return Summary{r.id, r.manifest.Name, r.manifest.Description, r.revision, r.updated, r.grants(now)}
}

// Delete removes an app with its history, its storage, its log and its grant.
func (l *Library) Delete(ctx context.Context, owner, id string) error {
	l.throttles.Delete(id)
	return l.change(ctx, owner, id, `DELETE FROM apps WHERE owner = $1 AND id = $2`)
}

// change runs a statement whose first two parameters name an app.
func (l *Library) change(ctx context.Context, owner, id, statement string, args ...any) error {
	changed, err := l.db.Exec(ctx, statement, append([]any{owner, db.Text(id)}, args...)...)
	if err == nil && changed == 0 {
		err = sql.ErrNoRows
	}
	return orNoApp(err, id)
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Only plain values are given.
	return strings.TrimSuffix(text.String(), "\n")
}
