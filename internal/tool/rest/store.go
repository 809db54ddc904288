package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest/openapi"
)

// A record is a row of rest_apis.
type record struct {
	id, owner, name string
	// revision is new whenever a call would go elsewhere, mean something else, or be made as someone else.
	revision       string
	draft          bool
	config         Config
	digest         string
	about          About
	stored         Stored
	secrets, grant []byte // sealed, or nil
}

const selectRecords = `SELECT id, owner, name, revision, draft, config, digest, about, stored_names, sealed_secrets, sealed_grant FROM rest_apis WHERE owner = $1`

func readRecord(scan db.Scan) (r record, err error) {
	var config, about, stored []byte
	if err := scan(&r.id, &r.owner, &r.name, &r.revision, &r.draft, &config, &r.digest, &about, &stored, &r.secrets, &r.grant); err != nil {
		return r, err
	}
	err = errors.Join(json.Unmarshal(config, &r.config), json.Unmarshal(about, &r.about), json.Unmarshal(stored, &r.stored))
	return r, err
}

func (a *APIs) load(ctx context.Context, owner, name string) (record, error) {
	r, err := db.One(ctx, a.db, readRecord, selectRecords+` AND name = $2`, owner, db.Text(name))
	if errors.Is(err, sql.ErrNoRows) {
		err = a.noSuchAPI(ctx, owner, name)
	}
	return r, err
}

// names lists the APIs that can be called.
func (a *APIs) names(ctx context.Context, owner string) ([]string, error) {
	return db.All(ctx, a.db, db.Column[string], `SELECT name FROM rest_apis WHERE owner = $1 AND NOT draft ORDER BY name`, owner)
}

func (a *APIs) noSuchAPI(ctx context.Context, owner, name string) error {
	names, err := a.names(ctx, owner)
	switch {
	case err != nil:
		return err
	case len(names) == 0:
		return problem.NotFound.Errorf("There is no connected app %.40q yet. Add it in Settings under Connected apps, or with `tidebreak api add`.", name)
	}
	return problem.NotFound.Errorf("There is no connected app %.40q. Those that there are: %s.", name, strings.Join(names, ", "))
}

// contents are a document as it is stored. They are encoded before the transaction, which others wait for.
type contents struct {
	operations, schemas [][]any
	digest              string
}

func contentsOf(document *openapi.Document) *contents {
	c, sum := &contents{}, sha256.New()
	for i, op := range document.Operations {
		definition := encode(op)
		keywords := fmt.Sprintf("%s %.300s", strings.Join(op.Tags, " "), op.Description)
		c.operations = append(c.operations, []any{op.ID, i, op.Method, op.Path, db.Text(op.Summary), db.Text(keywords), definition})
		fmt.Fprintln(sum, definition)
	}
	for _, name := range slices.Sorted(maps.Keys(document.Schemas)) {
		definition := encode(document.Schemas[name])
		c.schemas = append(c.schemas, []any{db.Text(name), definition})
		fmt.Fprintln(sum, name, definition)
	}
	c.digest = hex.EncodeToString(sum.Sum(nil))
	return c
}

// store replaces old, which has no id if the API is new, by r. With nil contents, it keeps those that are stored.
func (a *APIs) store(ctx context.Context, old, r record, c *contents) error {
	defer a.options.Changed(r.owner)
	return a.db.Write(ctx, func(tx *db.Tx) error {
		if old.id == "" {
			added, err := tx.Exec(ctx, `INSERT INTO rest_apis (id, owner, name, created) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, r.id, r.owner, r.name, time.Now().UnixMilli())
			if err != nil || added == 0 {
				return cmp.Or(err, nameTaken(r.name))
			}
		}
		// The grant is written only if it is what changes: a refresh may have replaced it meanwhile.
		updated, err := tx.Exec(ctx, `UPDATE rest_apis SET revision = $1, draft = $2, timeout_ms = $3, config = $4, digest = $5, about = $6, stored_names = $7,
			sealed_secrets = $8, sealed_grant = CASE WHEN $9 THEN sealed_grant ELSE $10 END WHERE id = $11 AND revision = $12`,
			r.revision, r.draft, r.config.TimeoutMS, encode(r.config), r.digest, encode(r.about), encode(r.stored),
			db.OrNull(r.secrets), r.grant != nil && bytes.Equal(r.grant, old.grant), db.OrNull(r.grant), r.id, old.revision)
		if err != nil || updated == 0 {
			return cmp.Or(err, changedMeanwhile(r.name))
		}
		if c == nil || r.digest == old.digest {
			return nil
		}
		return cmp.Or(
			replaceRows(ctx, tx, r, "rest_operations", `(api, owner, id, rank, method, path, summary, keywords, definition) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, c.operations),
			replaceRows(ctx, tx, r, "rest_schemas", `(api, owner, name, definition) VALUES ($1, $2, $3, $4)`, c.schemas))
	})
}

func replaceRows(ctx context.Context, tx *db.Tx, r record, table, values string, rows [][]any) error {
	_, err := tx.Exec(ctx, `DELETE FROM `+table+` WHERE api = $1`, r.id)
	for i := 0; i < len(rows) && err == nil; i++ {
		_, err = tx.Exec(ctx, `INSERT INTO `+table+` `+values, append([]any{r.id, r.owner}, rows[i]...)...)
	}
	return err
}

func readJSON[T any](scan db.Scan) (value T, err error) {
	encoded, err := db.Column[[]byte](scan)
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err
}

// encode takes only values that JSON can hold.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}

func nameTaken(name string) error {
	return problem.Conflict.Errorf("There is already a connected app called %q. Choose another name, or edit that one.", name)
}

func changedMeanwhile(name string) error {
	return problem.Conflict.Errorf("The connected app %q was changed or removed meanwhile. Look at it again.", name)
}
