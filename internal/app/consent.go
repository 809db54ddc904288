package app

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// A term is one capability, with what its name stands for.
type term struct {
	Kind       Kind     `json:"kind"`
	Name       string   `json:"name"`
	Basis      string   `json:"basis"` // empty if the name stands for nothing
	Operations []string `json:"operations"`

	where, fault string
}

// terms are what a grant consents to. They are ordered by name, so equal access is equal text.
type terms []term

func (l *Library) terms(ctx context.Context, r record) (terms, error) {
	all := terms{}
	for _, c := range r.manifest.Capabilities {
		t := term{Kind: c.kind(), Name: c.name(), Operations: c.operations()}
		at, err := l.kinds[t.Kind].locate(ctx, r, t.Name)
		if t.Basis, t.where = at.basis, at.where; problem.IsMendable(err) {
			t.fault = err.Error()
		} else if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	slices.SortFunc(all, func(a, b term) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

func (ts terms) find(name string) (term, bool) {
	if i := slices.IndexFunc(ts, func(t term) bool { return t.Name == name }); i >= 0 {
		return ts[i], true
	}
	return term{}, false
}

func (r record) grants(now terms) bool { return r.granted != "" && r.granted == encode(now) }

// lapsed starts a grant that is kept only to show what is new. Unmarked, it would match again after
// a change back, so a chat could give access to an app that is listed as having none.
const lapsed = "lapsed "

// saveUse stores a user's folders, and lapses their grant unless it is for these terms. It is part of every change to them.
func saveUse(ctx context.Context, tx *db.Tx, r record, now terms) error {
	_, err := tx.Exec(ctx, `UPDATE app_uses SET folders = $5, granted = CASE WHEN granted <> $3 AND granted LIKE '[%' THEN $4 || granted ELSE granted END
		WHERE app = $1 AND owner = $2`, r.id, r.owner, encode(now), lapsed, encode(r.folders))
	return err
}

// lapseOthers is for those whom an app is shared with, when it asks for something else.
func lapseOthers(ctx context.Context, tx *db.Tx, r record) error {
	return tx.Queue(ctx, `UPDATE app_uses SET granted = $3 || granted WHERE app = $1 AND owner <> $2 AND granted LIKE '[%'`, r.id, r.owner, lapsed)
}

// granted returns an app, and its terms if they are the ones that the user consented to.
func (l *Library) granted(ctx context.Context, owner, id string) (record, terms, error) {
	r, err := l.load(ctx, owner, id)
	if err != nil {
		return r, nil, err
	}
	now, err := l.terms(ctx, r)
	if err == nil && !r.grants(now) {
		err = r.notGranted()
		// More consent would not mend these, so the user is told what would.
		if i := slices.IndexFunc(now, func(t term) bool { return t.Kind == Gateway && t.fault != "" }); i >= 0 {
			err = problem.Conflict.Errorf("%s can't run. %s", r.manifest.Name, now[i].fault)
		}
	}
	return r, now, err
}

func (r record) notGranted() error {
	return problem.Conflict.Errorf("%s has no consent to what it can reach now. Review its access under Apps, or with `tidebreak app grant %s`.", r.manifest.Name, r.id)
}

// A Detail is an app with its consent sheet.
type Detail struct {
	Summary
	Access  []Access `json:"access"`
	Terms   string   `json:"terms" doc:"Digests the access, for granting exactly what was shown"`
	Reason  string   `json:"reason,omitempty" doc:"Why an earlier grant no longer matches"`
	Warning string   `json:"warning,omitempty"`
}

// Access is what an app may do with one connection.
type Access struct {
	Kind       Kind        `json:"kind" enum:"api,folder,gateway"`
	Name       string      `json:"name"`
	Where      string      `json:"where,omitempty" doc:"The base URL, or the folder's path"`
	Operations []Operation `json:"operations"`
	Changed    bool        `json:"changed,omitzero" doc:"It has been reconfigured since the last grant"`
	Problem    string      `json:"problem,omitempty" doc:"Why it can't be granted yet"`
}

// Get returns an app with all that it asks for.
func (l *Library) Get(ctx context.Context, owner, id string) (Detail, error) {
	r, err := l.load(ctx, owner, id)
	if err != nil {
		return Detail{}, err
	}
	detail, _, err := l.detail(ctx, r)
	return detail, err
}

func (l *Library) detail(ctx context.Context, r record) (Detail, terms, error) {
	now, err := l.terms(ctx, r)
	if err != nil {
		return Detail{}, nil, err
	}
	var before terms
	if r.granted != "" {
		if err := json.Unmarshal([]byte(strings.TrimPrefix(r.granted, lapsed)), &before); err != nil {
			return Detail{}, nil, err
		}
	}
	d := Detail{Summary: r.summary(now), Access: []Access{}, Terms: blob.Name([]byte(encode(now))), Warning: warning(now)}
	for _, t := range now {
		access, err := l.access(ctx, r, t, before)
		if err != nil {
			return Detail{}, nil, err
		}
		d.Access = append(d.Access, access)
	}
	if r.granted == lapsed+encode(now) {
		d.Reason = "Its access changed after you granted it, and has changed back."
	} else if before != nil && !d.Granted {
		d.Reason = reason(d.Access)
	}
	return d, now, nil
}

func (l *Library) access(ctx context.Context, r record, t term, before terms) (Access, error) {
	old, had := before.find(t.Name)
	had = had && old.Kind == t.Kind
	access := Access{Kind: t.Kind, Name: t.Name, Where: t.where, Problem: t.fault, Changed: had && old.Basis != t.Basis}
	for _, id := range t.Operations {
		op, err := l.kinds[t.Kind].describe(ctx, r, t.Name, id)
		if problem.IsMendable(err) {
			if op = (Operation{ID: id}); t.fault == "" {
				access.Problem = strings.TrimSpace(access.Problem + "\n" + err.Error())
			}
		} else if err != nil {
			return access, err
		}
		op.New = before != nil && (!had || !slices.Contains(old.Operations, id))
		access.Operations = append(access.Operations, op)
	}
	return access, nil
}

func reason(all []Access) string {
	var reasons []string
	for _, access := range all {
		if slices.ContainsFunc(access.Operations, func(op Operation) bool { return op.New }) {
			reasons = append([]string{"It asks for more than you granted before."}, reasons...)
		}
		switch {
		case access.Changed && access.Kind == Folder:
			reasons = append(reasons, access.Name+" now stands for another folder.")
		case access.Changed && access.Where == "":
			reasons = append(reasons, access.Name+" is no longer connected.")
		case access.Changed:
			reasons = append(reasons, "The address, document or credential of "+access.Name+" has changed.")
		}
	}
	if reasons == nil {
		return "It now asks for less than you granted before."
	}
	return strings.Join(slices.Compact(reasons), " ")
}

// warning counts every operation as a way out, since even a GET carries its arguments.
func warning(ts terms) string {
	var folders, services []string
	for _, t := range ts {
		if t.Kind == Folder {
			folders = append(folders, t.Name)
		} else {
			services = append(services, t.Name)
		}
	}
	if folders == nil || services == nil {
		return ""
	}
	return "This app could send what it reads in " + strings.Join(folders, ", ") + " to " + strings.Join(services, ", ") + "."
}

// Grant consents to the access that a Detail with these Terms showed.
func (l *Library) Grant(ctx context.Context, owner, id, shown string) (Detail, error) {
	r, err := l.load(ctx, owner, id)
	if err != nil {
		return Detail{}, err
	}
	d, now, err := l.detail(ctx, r)
	if err != nil {
		return d, err
	}
	for _, access := range d.Access {
		if access.Problem != "" {
			return d, problem.Conflict.Errorf("Access to %s can't be granted yet. %s", access.Name, access.Problem)
		}
	}
	if shown != d.Terms {
		return d, problem.Conflict.Errorf("What %s asks for has changed since it was shown, so nothing was granted. Review it again.", d.Name)
	}
	if _, asked := now.find(SampleFolder); asked {
		if err := l.laySamplesFor(r); err != nil {
			return d, err
		}
	}
	if err := l.setGrant(ctx, owner, id, encode(now)); err != nil {
		return d, err
	}
	return l.Get(ctx, owner, id)
}

// Revoke ends an app's grant. No call begins after it returns.
func (l *Library) Revoke(ctx context.Context, owner, id string) error {
	return l.setGrant(ctx, owner, id, "")
}

func (l *Library) setGrant(ctx context.Context, owner, id, granted string) error {
	return l.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := lock(ctx, tx, owner, id); err != nil {
			return err
		}
		return tx.Queue(ctx, `UPDATE app_uses SET granted = $3, removed = removed AND $4 WHERE app = $1 AND owner = $2`, id, owner, granted, granted == "")
	})
}

// ChooseFolder says which folder a name in the manifest stands for. The path is absolute and free of links.
func (l *Library) ChooseFolder(ctx context.Context, owner, id, name, path string) error {
	r, err := l.load(ctx, owner, id)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(r.manifest.Capabilities, func(c Capability) bool { return c.Folder != "" && c.Folder == name }) {
		return problem.Invalid.Errorf("%s asks for no folder called %.100q. See `tidebreak app show %s`.", r.manifest.Name, name, id)
	}
	r.folders[name] = path
	now, err := l.terms(ctx, r)
	if err != nil {
		return err
	}
	return l.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := lock(ctx, tx, owner, id); err != nil {
			return err
		}
		return saveUse(ctx, tx, r, now)
	})
}
