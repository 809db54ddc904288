package turn

import (
	"context"
	_ "embed" // for the instructions
	"fmt"

	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

//go:embed job.md
var jobInstructions string

// A Ferry carries files between a chat's workspace and its jobs'. Either trip may be made again after a crash.
type Ferry interface {
	// HandDown copies files, which the parent must be able to read now.
	HandDown(ctx context.Context, parent, job tool.Env, files []string) error
	// HandBack saves a job's answer, copies what it made or changed, and names what it copied, also beside an error.
	HandBack(ctx context.Context, job, parent tool.Env, dir, answer string) ([]string, error)
}

func envOf(c journal.Chat, s *chat.State) tool.Env {
	return tool.Env{
		Owner: c.Owner, Chat: c.ID, Workspace: c.Workspace(), Folders: s.Folders, Network: s.Network, Sources: s.Sources, Scope: s.Scope(), Blobs: c.Blobs(),
		Room: s.Room(), Recall: func(ctx context.Context, id string) (string, error) { return recall(ctx, c, id) },
	}
}

// receive gives a job that is about to begin its files.
func (w *worker) receive(ctx context.Context, env tool.Env, files []string) error {
	if len(files) == 0 {
		return nil
	}
	var from tool.Env
	parent := w.Journal.Chat(w.claim.Owner, chat.ParentOf(w.claim.ID))
	if err := parent.View(ctx, func(s *chat.State) { from = envOf(parent, s) }); err != nil {
		return err
	}
	if err := w.Ferry.HandDown(ctx, from, env, files); err != nil {
		return fmt.Errorf("It could not be given its files. %w", err)
	}
	return nil
}

// collectJobs goes on through a Stop, so that what a job did finish is kept.
func (w *worker) collectJobs(s *chat.State) task {
	due, env, keep := s.Returns(), envOf(w.claim.Chat, s), w.keepWorkspace(s)
	return func(ctx context.Context) journal.Command {
		var facts []chat.Event
		for _, back := range due {
			if shuttingDown(ctx) {
				break
			}
			facts = append(facts, w.collect(context.WithoutCancel(ctx), env, back, keep))
		}
		return learned(facts...)
	}
}

func (w *worker) collect(ctx context.Context, env tool.Env, back chat.Return, keep func(context.Context) error) chat.Event {
	var from tool.Env
	var answer string
	var files []string
	job := w.Journal.Chat(w.claim.Owner, back.ID)
	err := job.View(ctx, func(s *chat.State) { from, answer = envOf(job, s), s.Last.Answer })
	if err == nil {
		err = keep(ctx)
	}
	if err == nil {
		files, err = w.Ferry.HandBack(ctx, from, env, back.Dir, answer)
	}
	if err != nil {
		return chat.Returned(back.ID, answer, files, "Not all of its files could be returned. "+err.Error())
	}
	return chat.Returned(back.ID, answer, files, "")
}
