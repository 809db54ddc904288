package app

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/frame"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
)

const (
	maxFaults = 20
	maxNote   = 300
)

// A Draft is what would become a revision.
type Draft struct {
	App   string      // empty for a new app
	Files frame.Files // the manifest among them
	Note  string
	// Connected are the folders that the manifest's names may stand for.
	Connected []permit.Folder
	// Foreign says that it was made elsewhere, so its connected apps may be added afterwards, on its consent sheet.
	Foreign bool

	chat string
}

// A checked draft can be appended, as long as its app has had no revision since.
type checked struct {
	Draft
	record // as it would be, but for its revision
	before Manifest
}

// Publish checks a draft, and appends it.
func (l *Library) Publish(ctx context.Context, owner string, d Draft) (Detail, error) {
	base := record{owner: owner}
	if d.App != "" {
		var err error
		if base, err = l.loadOwn(ctx, owner, d.App); err != nil {
			return Detail{}, err
		}
	}
	c, err := l.check(ctx, base, d)
	if err != nil {
		return Detail{}, err
	}
	return l.append(ctx, c)
}

// Restore appends a copy of an earlier revision.
func (l *Library) Restore(ctx context.Context, owner, id string, number int) (Detail, error) {
	bundle, err := l.Files(ctx, owner, id, number)
	if err != nil {
		return Detail{}, err
	}
	return l.Publish(ctx, owner, Draft{App: id, Files: bundle, Note: fmt.Sprint("Restored revision ", number)})
}

// check names every fault at once, so that one more try can mend them all.
func (l *Library) check(ctx context.Context, base record, d Draft) (checked, error) {
	var size int64
	for _, content := range d.Files {
		size += int64(len(content))
	}
	if err := CheckSize(len(d.Files), size); err != nil {
		return checked{}, err
	}
	c := checked{d, base, base.manifest}
	c.Note, c.Files = fmt.Sprintf("%.*s", maxNote, db.Text(strings.Join(strings.Fields(d.Note), " "))), maps.Clone(d.Files)
	faults := checkPaths(c.Files)
	if faults == nil {
		faults = frame.Check(c.Files)
	}
	source, found := d.Files[manifestFile]
	var err error
	if !found {
		faults = append(faults, "There is no manifest.json beside index.html. It names the app and its capabilities.")
	} else if c.manifest, err = parseManifest(source); err != nil {
		faults = append(faults, err.Error())
	} else if unfit, err := l.checkCapabilities(ctx, &c); err != nil {
		return c, err
	} else {
		faults, c.Files[manifestFile] = append(unfit, faults...), c.manifest.file()
	}
	if len(faults) > maxFaults {
		faults = append(faults[:maxFaults], fmt.Sprintf("And %d more.", len(faults)-maxFaults))
	}
	if faults != nil {
		return c, problem.Invalid.Errorf("Nothing was published. Mend this first:\n- %s", strings.Join(faults, "\n- "))
	}
	return c, nil
}

func (l *Library) checkCapabilities(ctx context.Context, c *checked) (faults []string, err error) {
	folders, names := map[string]string{}, map[string]bool{}
	maps.Copy(folders, c.folders)
	c.folders = folders
	for i := range c.manifest.Capabilities {
		capability := &c.manifest.Capabilities[i]
		if capability.kind() == Folder {
			// Someone who imports an app chooses its folders on the consent sheet. A model can be told at once.
			if err := l.bindFolder(c, capability); err != nil && c.chat != "" {
				faults = append(faults, err.Error())
			}
		}
		if name := capability.name(); names[name] {
			faults = append(faults, fmt.Sprintf("Two capabilities are called %.100q. Make them one.", name))
		}
		names[capability.name()] = true
	}
	d, _, err := l.detail(ctx, c.record)
	for _, access := range d.Access {
		if absent := access.Kind == API && access.Where == ""; access.Kind != Folder && access.Problem != "" && (!absent || !c.Foreign) {
			faults = append(faults, strings.Split(access.Problem, "\n")...)
		}
	}
	return faults, err
}

// bindFolder keeps a folder's path out of the manifest, which may travel. A name keeps the folder that it has.
func (l *Library) bindFolder(c *checked, capability *Capability) error {
	given := capability.Folder
	if filepath.IsAbs(given) {
		given = filepath.Clean(given)
		capability.Folder = filepath.Base(given)
	}
	if bound, ok := c.folders[capability.Folder]; ok && (given == capability.Folder || given == bound) {
		return nil
	}
	var paths, all []string
	writable := false
	for _, f := range c.Connected {
		if all = append(all, f.Path); f.Path == given || filepath.Base(f.Path) == given {
			paths, writable = append(paths, f.Path), writable || f.Writable
		}
	}
	switch paths = slices.Compact(slices.Sorted(slices.Values(paths))); {
	case len(paths) == 0 && given == SampleFolder:
		paths = []string{sampleOf(l.dataDir, c.owner)}
	case len(paths) != 1:
		return fmt.Errorf("%.200q is not one connected folder. Name one of %q by its whole path, or ask the user to connect it. An app can list a subfolder of one.", given, all)
	case capability.Access == readWrite && !writable:
		return fmt.Errorf("%s is connected read-only. Ask for the access %q, or ask the user to connect it for writing.", paths[0], readOnly)
	}
	c.folders[capability.Folder] = paths[0]
	return nil
}

func (l *Library) append(ctx context.Context, c checked) (Detail, error) {
	if err := l.laySamplesFor(c.record); err != nil {
		return Detail{}, err
	}
	hashes := map[string]string{}
	for name, content := range c.Files {
		hashes[name] = blob.Name(content)
	}
	asked, err := l.terms(ctx, c.record)
	if err != nil {
		return Detail{}, err
	}
	now := time.Now().UnixMilli()
	err = l.db.Write(ctx, func(tx *db.Tx) error {
		if c.id == "" {
			c.id = db.NewID(12)
			if _, err := tx.Exec(ctx, `INSERT INTO apps (id, owner, revision, updated) VALUES ($1, $2, 0, 0)`, c.id, c.owner); err != nil {
				return err
			}
		}
		if current, err := lock(ctx, tx, c.owner, c.id); err != nil {
			return err
		} else if current.revision != c.revision {
			return problem.Conflict.Errorf("Nothing was published: revision %d of the app came first. Look at it, and try again.", current.revision)
		}
		for name, content := range c.Files {
			if _, err := tx.Exec(ctx, `INSERT INTO app_files (app, hash, owner, content) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				c.id, hashes[name], c.owner, append([]byte{}, content...)); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `INSERT INTO app_revisions (app, number, owner, at, chat, note, manifest, files) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			c.id, c.revision+1, c.owner, now, c.chat, c.Note, encode(c.manifest), encode(hashes)); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE apps SET revision = $2, updated = $3 WHERE id = $1`, c.id, c.revision+1, now); err != nil {
			return err
		}
		if !sameAccess(c.before, c.manifest) {
			if err := lapseOthers(ctx, tx, c.record); err != nil {
				return err
			}
		}
		return saveUse(ctx, tx, c.record, asked)
	})
	if err != nil {
		return Detail{}, err
	}
	ctx = context.WithoutCancel(ctx)
	l.tell(l.audienceOf(ctx, c.record))
	return l.Get(ctx, c.owner, c.id)
}
