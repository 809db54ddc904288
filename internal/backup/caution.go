package backup

import (
	"cmp"
	"context"
	"errors"

	"tidebreak/internal/db"
	"tidebreak/internal/project"
	"tidebreak/internal/schedule"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// beCautious is for data that knows nothing of what came after the backup: no turn
// or schedule may do again what it went on to do, and no revoked access may come back.
func beCautious(ctx context.Context, database *db.DB, j *journal.Journal, projects *project.Store) error {
	each := func(query string, do func(owner, id string) error) error {
		rows, err := db.All(ctx, database, func(scan db.Scan) (row [2]string, err error) {
			err = scan(&row[0], &row[1])
			return row, err
		}, query)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = do(rows[i][0], rows[i][1])
		}
		return err
	}
	return errors.Join(
		each(`SELECT owner, id FROM chats WHERE runnable OR status <> 'idle'`, func(owner, id string) error {
			return j.Chat(owner, cmp.Or(chat.ParentOf(id), id)).Update(ctx, (*chat.State).Stop)
		}),
		each(`SELECT DISTINCT owner, chat FROM listings WHERE list = 'grants'`, func(owner, id string) error {
			return j.Chat(owner, id).Update(ctx, revokeAll)
		}),
		each(`SELECT owner, id FROM projects`, func(owner, id string) error {
			_, err := projects.Change(ctx, owner, id, func(p *project.Project) error {
				p.Grants, p.Revision = p.Grants[:0], p.Revision+1
				return nil
			})
			return err
		}),
		database.Write(ctx, func(tx *db.Tx) error {
			return errors.Join(tx.Queue(ctx, `DELETE FROM tokens`), tx.Queue(ctx, `DELETE FROM sign_in_codes`), tx.Queue(ctx, `UPDATE app_uses SET granted = ''`))
		}),
		schedule.PauseAll(ctx, database),
	)
}

func revokeAll(s *chat.State) (events []chat.Event, _ error) {
	for _, grant := range s.Own().Grants {
		events = append(events, chat.Revoked{Grant: grant})
	}
	return events, nil
}
