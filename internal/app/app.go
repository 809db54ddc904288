// Package app keeps local apps, and brokers all that they do.
//
// An app is a list of revisions that is only appended to. Its bundle is
// untrusted, and its manifest is what the user consents to. A grant names the
// manifest's capabilities together with what each stood for at the time, so it
// stops matching by itself when either changes. Each call is checked against both.
//
// Sharing gives others an app's current revision. Each of them has their own grant, folders,
// storage and log, and a name in the manifest stands for what it does to them.
package app

import (
	"cmp"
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
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
	"tidebreak/internal/tool/rest"
)

// A Library holds every owner's apps. It is safe for concurrent use.
type Library struct {
	db      *db.DB
	people  *users.Directory
	changed func(owner string)
	dataDir string
	kinds   map[Kind]kind

	bundles   *lru.Cache[revisionKey, frame.Files]
	throttles sync.Map // of *throttle, by user and app
}

// New starts nothing. It calls changed after an app has been published, deleted or shared; for all owners, with none.
func New(database *db.DB, dataDir string, apis *rest.APIs, granted gateway.Source, people *users.Directory, keeper host.Keeper, changed func(owner string)) *Library {
	bundles, _ := lru.New[revisionKey, frame.Files](16) // Only a size below one is an error.
	return &Library{db: database, people: people, changed: changed, dataDir: dataDir, bundles: bundles, kinds: map[Kind]kind{
		API:     apiKind{apis},
		Folder:  folderKind{dataDir, keeper},
		Gateway: gatewayKind{granted},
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
	SharedBy    string    `json:"shared_by,omitempty" doc:"Its owner, if that is someone else"`
}

// A record is an app as of its current revision, as one user has it.
type record struct {
	owner, id string // the owner is that user, whose grant and connections count
	author    string // who owns the app itself
	sharedBy  string // the author's name, unless they are the owner
	revision  int
	updated   time.Time
	manifest  Manifest
	folders   map[string]string // each name's path
	granted   string            // encoded terms, which may have lapsed, or nothing
}

const selectRecords = `SELECT a.owner, COALESCE(users.email, ''), a.id, a.revision, a.updated, r.manifest, COALESCE(u.folders, '{}'), COALESCE(u.granted, '')
	FROM apps a JOIN app_revisions r ON r.app = a.id AND r.number = a.revision
	LEFT JOIN app_uses u ON u.app = a.id AND u.owner = $1 LEFT JOIN users ON users.id = a.owner WHERE `

func (l *Library) reader(owner string) func(db.Scan) (record, error) {
	return func(scan db.Scan) (record, error) {
		r := record{owner: owner}
		var email string
		var updated int64
		var manifest, folders []byte
		if err := scan(&r.author, &email, &r.id, &r.revision, &updated, &manifest, &folders, &r.granted); err != nil {
			return r, err
		}
		r.updated, r.folders = time.UnixMilli(updated), map[string]string{}
		if r.author != owner {
			r.sharedBy, r.folders[SampleFolder] = cmp.Or(email, users.Operator().Label()), sampleOf(l.dataDir, owner)
		}
		return r, errors.Join(json.Unmarshal(manifest, &r.manifest), json.Unmarshal(folders, &r.folders))
	}
}

// load returns an app that is the owner's, or is shared with them.
func (l *Library) load(ctx context.Context, owner, id string) (record, error) {
	r, err := db.One(ctx, l.db, l.reader(owner), selectRecords+`a.id = $2`, owner, db.Text(id))
	if err == nil {
		err = mayUse(ctx, l.db, owner, id, r.author)
	}
	if err != nil {
		return record{}, orNoApp(err, id)
	}
	return r, nil
}

// loadAll leaves out shared apps, so that nobody else's words reach an owner's agent unasked.
func (l *Library) loadAll(ctx context.Context, owner string) ([]record, error) {
	return l.loadWhere(ctx, owner, `a.owner = $1`, owner)
}

func (l *Library) loadWhere(ctx context.Context, owner, condition string, args ...any) ([]record, error) {
	return db.All(ctx, l.db, l.reader(owner), selectRecords+condition+` ORDER BY a.updated DESC, a.id`, args...)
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

// lock holds an app's row until the commit, and returns its current revision and a user's grant.
func lock(ctx context.Context, tx *db.Tx, owner, id string) (r record, err error) {
	if r, err = db.One(ctx, tx, func(scan db.Scan) (r record, err error) {
		err = scan(&r.author, &r.revision)
		return r, err
	}, `SELECT owner, revision FROM apps WHERE id = $1`+tx.ForUpdate, db.Text(id)); err == nil {
		err = mayUse(ctx, tx, owner, id, r.author)
	}
	if err == nil {
		err = tx.Queue(ctx, `INSERT INTO app_uses (app, owner) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, owner)
	}
	if err == nil {
		r.granted, err = db.One(ctx, tx, db.Column[string], `SELECT granted FROM app_uses WHERE app = $1 AND owner = $2`, id, owner)
	}
	return r, orNoApp(err, id)
}

func orNoApp(err error, id string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return problem.NotFound.Errorf("There is no app %.100q. See `tidebreak app list`.", id)
	}
	return err
}

// List returns an owner's apps and those shared with them, the last updated first.
func (l *Library) List(ctx context.Context, owner string) ([]Summary, error) {
	condition, args, err := usable(ctx, l.db, owner)
	if err != nil {
		return nil, err
	}
	records, err := l.loadWhere(ctx, owner, condition+` AND u.removed IS NOT TRUE`, args...)
	if err != nil {
		return nil, err
	}
	summaries, known := make([]Summary, len(records)), map[string]terms{}
	for i, r := range records {
		var now terms
		if r.granted != "" {
			asks := encode([]any{r.manifest.Capabilities, r.folders}) // Many apps ask for the same.
			if now = known[asks]; now == nil {
				if now, err = l.terms(ctx, r); err != nil {
					return nil, err
				}
				known[asks] = now
			}
		}
		summaries[i] = r.summary(now)
	}
	return summaries, nil
}

func (r record) summary(now terms) Summary {
	return Summary{r.id, r.manifest.Name, r.manifest.Description, r.revision, r.updated, r.grants(now), r.sharedBy}
}

// Delete removes an app with its history, and everyone's storage, log and grant. Of someone else's, it removes only the caller's use.
func (l *Library) Delete(ctx context.Context, owner, id string) error {
	r, err := l.load(ctx, owner, id)
	if err != nil {
		return err
	} else if r.sharedBy != "" {
		return l.remove(ctx, owner, id)
	}
	defer l.tell(l.audienceOf(ctx, r))
	l.throttles.Delete([2]string{owner, id})
	_, err = l.db.Exec(ctx, `DELETE FROM apps WHERE id = $1`, id)
	return err
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Only plain values are given.
	return strings.TrimSuffix(text.String(), "\n")
}
