package journal

import (
	"cmp"
	"context"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/project"
	"tidebreak/internal/turn/chat"
)

// A transaction appends to one chat, and to whichever of its family that concerns: a
// parent and its jobs never disagree, even across a crash. Each transaction takes the
// parent first, in memory and in the database, so no two can wait for each other.
type transaction struct {
	create bool
	// inherit, which only a fork sets, gives the new chat its first events.
	inherit func(*db.Tx) error
	// then, which only a claim sets, is given the worker's next task with its intent recorded.
	then func(chat.Task, *chat.State)
	// with, if set, writes what must commit with the chat's making.
	with func(*db.Tx, Chat) error
	// epoch, which only a lease sets, must still be the chat's.
	epoch int64
	// doubt is the last row of an earlier try, whose commit may have landed.
	doubt *Row
	// undrafted says that the chat has no pieces to delete.
	undrafted bool
	// grouped lets it share a transaction with other chats' steps.
	grouped bool

	head, self *appender // the same, unless the chat is a job
	members    []*appender
	projects   map[string]project.Access // those that its group has locked, by id
	wasBehind  bool                      // its project
	granted    string                    // the project that it added a grant to
}

// head is the chat itself, or its parent if it is a job.
func (c Chat) head() Chat { return c.journal.Chat(c.Owner, cmp.Or(chat.ParentOf(c.ID), c.ID)) }

func (c Chat) append(ctx context.Context, t *transaction, commands []Command) (err error) {
	j, began := c.journal, time.Now()
	defer func() {
		for _, a := range t.members {
			if err != nil && len(a.rows) > 0 {
				a.cached.state = chat.New(a.ID) // It has events that the database lacks.
			}
			j.states.release(a.cached)
		}
	}()
	t.head, _ = t.member(c.head())
	t.self, _ = t.member(c)
	t.self.undrafted = t.undrafted
	for _, a := range t.members {
		// A long journal is folded before the transaction, where it holds nobody up.
		if a.state.Seq == 0 && !t.create {
			if err := a.load(ctx, a.cached); err != nil {
				return err
			}
		}
	}
	if t.grouped {
		err = j.commitInGroup(ctx, t, commands)
	} else {
		err = j.db.Write(ctx, func(tx *db.Tx) error { return t.run(ctx, tx, commands) })
	}
	if err != nil {
		return err
	}
	var topics []string
	for _, a := range t.members {
		if len(a.rows) > 0 {
			if topics = append(topics, readers(a.ID)); a != t.self || t.then == nil {
				topics = append(topics, worker(a.ID))
			}
		}
		if a.listsChanged {
			topics = append(topics, lists(a.Owner))
		}
		a.reportEnds()
	}
	if j.tell(topics...); j.Appended != nil {
		j.Appended(time.Since(began))
	}
	return nil
}

// member takes a chat's state for the rest of the transaction, unless it has already.
func (t *transaction) member(c Chat) (_ *appender, isNew bool) {
	for _, a := range t.members {
		if a.ID == c.ID {
			return a, false
		}
	}
	cached := c.journal.states.acquire(c.ID)
	t.members = append(t.members, &appender{Chat: c, cached: cached, state: cached.state})
	return t.members[len(t.members)-1], true
}

func (t *transaction) run(ctx context.Context, tx *db.Tx, commands []Command) error {
	for _, a := range t.members {
		if err := a.open(ctx, tx, t.create); err != nil {
			return err
		}
	}
	if err := t.checkClaim(ctx, tx); err != nil {
		return err
	}
	if err := t.decide(ctx, tx, commands); err != nil {
		return err
	}
	return t.self.journal.updateLedger(ctx, tx, t.self.spent)
}

// decide runs the commands on members that are open, and queues all that they lead to.
func (t *transaction) decide(ctx context.Context, tx *db.Tx, commands []Command) error {
	if t.inherit != nil {
		if err := t.inherit(tx); err != nil {
			return err
		}
	}
	if t.with != nil {
		if err := t.with(tx, t.self.Chat); err != nil {
			return err
		}
	}
	if err := t.share(ctx, tx); err != nil {
		return err
	}
	self := t.self
	for _, command := range commands {
		events, err := command(self.state)
		if err == nil && self != t.head {
			err = chat.CheckForJob(self.ID, events)
		}
		if err == nil {
			err = self.settle(events)
		}
		if err == nil {
			err = t.tellProject(ctx, tx, events)
		}
		if err != nil {
			return err
		}
	}
	if err := t.relay(ctx, tx); err != nil {
		return err
	}
	if t.then != nil {
		step := self.state.Next()
		if err := self.record(step.Events); err != nil {
			return err
		}
		t.then(step.Task, self.state)
	}
	// A parent hears once, of where its job has got to in the end.
	if self != t.head {
		if err := t.head.settle(t.head.state.Hear(self.state)); err != nil {
			return err
		}
		if err := t.relay(ctx, tx); err != nil {
			return err
		}
	}
	for _, a := range t.members {
		if err := a.write(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// relay passes the parent's new events on to its jobs, and what comes of that back, until nothing more follows.
func (t *transaction) relay(ctx context.Context, tx *db.Tx) error {
	for head := t.head; head.relayed < len(head.rows); head.relayed++ {
		for _, id := range head.state.Concerned(head.rows[head.relayed].Event) {
			job, isNew := t.member(head.journal.Chat(head.Owner, id))
			if isNew {
				if err := job.catchUp(ctx, tx, job.state); err != nil {
					return err
				}
				// One without events has just been admitted.
				if err := job.open(ctx, tx, job.state.Seq == 0); err != nil {
					return err
				}
			}
			if err := job.settle(job.state.Align(head.state)); err != nil {
				return err
			}
			if err := head.settle(head.state.Hear(job.state)); err != nil {
				return err
			}
		}
	}
	return nil
}
