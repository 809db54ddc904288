package journal

import (
	"context"
	"errors"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/turn/chat"
)

// A transaction reads its chat's project before it decides anything, so the gate never
// rests on an old grant. Telling a project's chats of a change only makes them prompt.

// share brings a family up to its project as that is in this transaction.
func (t *transaction) share(ctx context.Context, tx *db.Tx) error {
	head := t.head
	if head.state.Project == "" {
		return nil
	}
	access, known := t.projects[head.state.Project]
	if !known {
		var err error
		if access, err = project.AccessOf(ctx, tx, head.Owner, head.state.Project); err != nil {
			return err
		}
	}
	now := chat.Shared{Revision: access.Revision}
	for _, folder := range access.Folders {
		now.Folders = append(now.Folders, folder.Folder)
	}
	for _, grant := range access.Grants {
		now.Grants = append(now.Grants, grant.Grant)
	}
	events := head.state.Share(now)
	if access.Revision == 0 {
		events, _ = head.state.Move("") // It never fails.
	}
	if len(events) == 0 {
		return nil
	}
	t.wasBehind = true
	if err := head.settle(events); err != nil {
		return err
	}
	return t.relay(ctx, tx)
}

// tellProject does what a command's events mean for the project.
func (t *transaction) tellProject(ctx context.Context, tx *db.Tx, events []chat.Event) error {
	var edits []project.Edit
	for _, event := range events {
		switch e := event.(type) {
		case chat.Moved:
			return t.share(ctx, tx)
		case chat.GrantedToProject:
			edits = append(edits, project.Allow(e.Grant))
		}
	}
	if edits == nil {
		return nil
	}
	t.granted, t.head.listsChanged = t.head.state.Project, true
	delete(t.projects, t.granted)
	if _, err := project.Change(ctx, tx, t.head.Owner, t.granted, edits...); err != nil {
		return err
	}
	return t.share(ctx, tx)
}

// ProjectChanged has a project's chats take a change in now: those that wait or run, and those whose own grants
// may have ended with a folder. The rest catch up when they are next read.
func (j *Journal) ProjectChanged(ctx context.Context, owner, id string) error {
	ctx = context.WithoutCancel(ctx)
	members, err := j.chats(ctx, `SELECT owner, id FROM chats WHERE owner = $1 AND project = $2
		AND (status <> 'idle' OR EXISTS (SELECT 1 FROM listings WHERE chat = chats.id AND list = 'grants'))`, owner, id)
	for _, c := range members {
		if failure := c.Update(ctx); problem.KindOf(failure) != problem.NotFound {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// ProjectDeleted is ProjectChanged, and takes all of its chats out of it in the lists.
func (j *Journal) ProjectDeleted(ctx context.Context, owner, id string) error {
	failure := j.ProjectChanged(ctx, owner, id)
	_, err := j.db.Exec(context.WithoutCancel(ctx), `UPDATE chats SET project = '' WHERE owner = $1 AND project = $2`, owner, id)
	return errors.Join(failure, err)
}

// followProject brings a chat that is about to be read up to its project.
func (c Chat) followProject(ctx context.Context, id string, seen int64) error {
	revision, err := project.RevisionOf(ctx, c.journal.db, c.Owner, id)
	if err == nil && (revision != seen || revision == 0) {
		return c.Update(ctx)
	}
	return err
}
