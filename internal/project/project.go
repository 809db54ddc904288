// Package project keeps projects: groups of chats that share instructions,
// sources, folders and grants. A project's row is the truth. Its chats copy its
// folders and grants into their journals, in each transaction that finds them behind.
package project

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/source"
)

// A Project is a name, and what its chats share.
type Project struct {
	ID           string          `json:"id"`
	Name         string          `json:"name"`
	Instructions string          `json:"instructions"`
	Sources      []source.Source `json:"sources"`
	Access
	Created time.Time `json:"created"`
}

// Access is the part of a project that the gate reads.
type Access struct {
	Revision int64    `json:"revision" doc:"Counts the changes to its folders and grants"`
	Folders  []Folder `json:"folders"`
	Grants   []Grant  `json:"grants"`
}

// A Folder is connected to every chat of a project.
type Folder struct {
	permit.Folder
	Since time.Time `json:"since"`
}

// A Grant holds in every chat of a project.
type Grant struct {
	permit.Grant
	Since time.Time `json:"since"`
}

// A Store holds every owner's projects.
type Store struct {
	db  *db.DB
	dir string
}

// New returns the projects in a database. Their sources go under dataDir.
func New(database *db.DB, dataDir string) *Store {
	return &Store{database, filepath.Join(dataDir, "projects")}
}

// Blobs holds a project's sources.
func (st *Store) Blobs(p Project) blob.Dir { return blob.Dir(filepath.Join(st.dir, p.ID)) }

const selectProject = `SELECT id, name, instructions, sources, access, created FROM projects WHERE owner = $1 `

func read(scan db.Scan) (p Project, err error) {
	var sources, access []byte
	var created int64
	if err := scan(&p.ID, &p.Name, &p.Instructions, &sources, &access, &created); err != nil {
		return p, err
	}
	p.Created = time.UnixMilli(created)
	return p, errors.Join(json.Unmarshal(sources, &p.Sources), json.Unmarshal(access, &p.Access))
}

// List returns an owner's projects, the newest first.
func (st *Store) List(ctx context.Context, owner string) ([]Project, error) {
	return db.All(ctx, st.db, read, selectProject+`ORDER BY created DESC, id`, owner)
}

// Get finds a project by its id, or by its name in any letter case.
func (st *Store) Get(ctx context.Context, owner, ref string) (Project, error) {
	return get(ctx, st.db, owner, ref, "")
}

func get(ctx context.Context, q db.Querier, owner, ref, lock string) (Project, error) {
	p, err := db.One(ctx, q, read, selectProject+`AND (id = $2 OR folded = $3) ORDER BY id = $2 DESC LIMIT 1`+lock, owner, db.Text(ref), fold(ref))
	if errors.Is(err, sql.ErrNoRows) {
		err = problem.NotFound.Errorf("There is no project %.200q. See `tidebreak project list`.", ref)
	}
	return p, err
}

// fold is done here, since SQLite knows the letter case of ASCII alone.
func fold(name string) string { return db.Text(strings.ToLower(line.Of(name))) }

// Create makes a project and edits it, all or nothing. One of the edits names it.
func (st *Store) Create(ctx context.Context, owner string, edits ...Edit) (p Project, err error) {
	err = st.db.Write(ctx, func(tx *db.Tx) (err error) {
		p, err = Create(ctx, tx, owner, edits...)
		return err
	})
	return p, err
}

// Create makes a project as part of a transaction.
func Create(ctx context.Context, tx *db.Tx, owner string, edits ...Edit) (Project, error) {
	id := "p" + db.NewID(9)
	if _, err := tx.Exec(ctx, `INSERT INTO projects (id, owner, name, folded, instructions, sources, access, created)
		VALUES ($1, $2, '', $1, '', '[]', '{"revision":1,"folders":[],"grants":[]}', $3)`, id, owner, time.Now().UnixMilli()); err != nil {
		return Project{}, err
	}
	return Change(ctx, tx, owner, id, edits...)
}

// Change edits a project, all or nothing.
func (st *Store) Change(ctx context.Context, owner, ref string, edits ...Edit) (p Project, err error) {
	err = st.db.Write(ctx, func(tx *db.Tx) (err error) {
		p, err = Change(ctx, tx, owner, ref, edits...)
		return err
	})
	return p, err
}

// Change edits a project as part of a transaction.
func Change(ctx context.Context, tx *db.Tx, owner, ref string, edits ...Edit) (Project, error) {
	p, err := get(ctx, tx, owner, ref, tx.ForUpdate)
	for i := 0; err == nil && i < len(edits); i++ {
		err = edits[i](&p)
	}
	if err != nil {
		return p, err
	}
	namesakes, err := db.All(ctx, tx, db.Column[string], `SELECT name FROM projects WHERE owner = $1 AND folded = $2 AND id <> $3`, owner, fold(p.Name), p.ID)
	if err != nil {
		return p, err
	} else if len(namesakes) > 0 {
		return p, problem.Conflict.Errorf("There is a project called %q already. Choose another name.", namesakes[0])
	}
	sources, _ := json.Marshal(p.Sources) // Both hold only plain values.
	access, _ := json.Marshal(p.Access)
	_, err = tx.Exec(ctx, `UPDATE projects SET name = $2, folded = $3, instructions = $4, sources = $5, access = $6 WHERE id = $1`,
		p.ID, p.Name, fold(p.Name), p.Instructions, string(sources), string(access))
	return p, err
}

// AccessOf returns a project's folders and grants, which stay so until the transaction ends. Revision is 0 if it is gone.
func AccessOf(ctx context.Context, tx *db.Tx, owner, id string) (Access, error) {
	return accessOf(ctx, tx, owner, id, tx.ForUpdate)
}

// AccessOfAll is AccessOf for many, by id, on PostgreSQL. It locks them in one order.
func AccessOfAll(ctx context.Context, tx *db.Tx, ids []string) (map[string]Access, error) {
	all := map[string]Access{}
	_, err := db.All(ctx, tx, func(scan db.Scan) (id string, err error) {
		var access Access
		err = scan(&id, &access)
		all[id] = access
		return id, err
	}, `SELECT id, access::json FROM projects WHERE id = ANY($1) ORDER BY id FOR UPDATE`, ids)
	return all, err
}

// RevisionOf returns the revision of a project's access, or 0 if it is gone.
func RevisionOf(ctx context.Context, database *db.DB, owner, id string) (int64, error) {
	access, err := accessOf(ctx, database, owner, id, "")
	return access.Revision, err
}

func accessOf(ctx context.Context, q db.Querier, owner, id, lock string) (access Access, err error) {
	found, err := db.All(ctx, q, db.Column[[]byte], `SELECT access FROM projects WHERE owner = $1 AND id = $2`+lock, owner, id)
	if len(found) > 0 {
		err = json.Unmarshal(found[0], &access)
	}
	return access, err
}

// Size returns how many bytes the sources of an owner's projects take.
func (st *Store) Size(ctx context.Context, owner string) (size int64, err error) {
	projects, err := st.List(ctx, owner)
	for _, p := range projects {
		size += blob.SizeOf(string(st.Blobs(p)))
	}
	return size, err
}

// Delete removes a project and its sources. Its chats stay.
func (st *Store) Delete(ctx context.Context, owner string, p Project) error {
	if deleted, err := st.db.Exec(ctx, `DELETE FROM projects WHERE owner = $1 AND id = $2`, owner, p.ID); deleted == 0 {
		return err
	}
	return os.RemoveAll(string(st.Blobs(p)))
}

// RemoveSource takes a source out of a project, with the blobs that no other of its sources needs.
func (st *Store) RemoveSource(ctx context.Context, owner, ref, idOrName string) (Project, error) {
	var removed source.Source
	p, err := st.Change(ctx, owner, ref, removeSource(idOrName, &removed))
	if err != nil {
		return p, err
	}
	unused := map[string]bool{removed.Blob: true, removed.Text: true}
	for _, s := range p.Sources {
		delete(unused, s.Blob)
		delete(unused, s.Text)
	}
	for name := range unused {
		_ = os.Remove(filepath.Join(string(st.Blobs(p)), name)) // It goes with the project otherwise.
	}
	return p, nil
}
