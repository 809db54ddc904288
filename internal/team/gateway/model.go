package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/users"
)

// recheckInterval covers a signal that was lost while the database was away.
const recheckInterval = 10 * time.Second

// Model implements [provider.Gateway].
func (g *Gateway) Model(user, name string) model.Model {
	return &grantedModel{Gateway: g, user: user, name: name}
}

type grantedModel struct {
	*Gateway
	user, name string

	// As with any model, a turn keeps the adapter that it began with, since it keeps that one's encoded messages.
	mu      sync.Mutex
	grantor string
	adapter model.Model
}

func (m *grantedModel) open(ctx context.Context) (row, model.Model, error) {
	r, err := m.heldOne(ctx, m.user, modelKind, m.name)
	if err != nil {
		return r, nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.adapter == nil {
		if m.adapter, err = m.Providers.Model(ctx, r.grantor, m.name); problem.IsMendable(err) {
			err = problem.Conflict.Errorf("The provider behind %s is no longer set up. Tell one of your organisation's admins, or choose another model.", m.name)
		}
		m.grantor = r.grantor
	} else if m.grantor != r.grantor {
		err = problem.Conflict.Errorf("Your organisation has just replaced %s. Retry the turn.", m.name)
	}
	return r, m.adapter, err
}

// Reply takes only the conversation from the caller. What is known of the model, and so its price, is the server's word.
func (m *grantedModel) Reply(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	by, err := m.Users.Get(ctx, m.user)
	if err != nil {
		return model.Reply{}, transient(err)
	}
	entry := audit.Entry{Action: audit.Model, Target: m.name}
	r, adapter, err := m.open(ctx)
	if problem.IsMendable(err) {
		entry.Outcome, entry.Detail = audit.Refused, "Not granted, or no longer set up"
		m.note(ctx, by, entry)
		return model.Reply{}, err
	} else if err != nil {
		return model.Reply{}, transient(err)
	}
	req.Profile = m.Providers.Remembered(ctx, r.grantor, m.name)
	if req.Effort = req.Profile.Effort(req.Effort); req.Chat != "" {
		req.Chat = digest(m.user, req.Chat) // It becomes a header, and a key to the provider's cache.
	}

	granted, end := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { end(m.untilWithdrawn(granted, r.grantor)) })
	defer watching.Wait()
	defer end(nil)
	reply, err := adapter.Reply(granted, req, emit)

	used := reply.Usage.At(req.Profile.Price)
	switch failure, told := errors.AsType[*model.Error](err); {
	case err == nil:
		entry.Detail = fmt.Sprintf("%d tokens in, %d out", used.Input, used.Output)
	case ctx.Err() != nil:
		entry.Outcome = audit.Stopped
	case granted.Err() != nil:
		entry.Outcome, entry.Detail, err = audit.Stopped, "Withdrawn during the reply", context.Cause(granted)
	default:
		if entry.Outcome = audit.Failed; reply.Usage == (model.Usage{}) {
			used = model.Usage{}
		}
		if told && !failure.TooLong && !failure.Declined {
			failure.Message = "Your organisation's provider failed, and only its admins can change that provider. " + failure.Message
		}
	}
	m.lost(m.count(context.WithoutCancel(ctx), by, entry, used))
	return reply, err
}

// transient lets a turn outlast a database that is away.
func transient(err error) error {
	if problem.KindOf(err) == problem.Unavailable {
		return &model.Error{Message: err.Error(), Transient: true}
	}
	return err
}

// untilWithdrawn returns the refusal that a new request would get, once there is one, or nil when ctx ends.
func (m *grantedModel) untilWithdrawn(ctx context.Context, grantor string) error {
	ofUser, stop := m.Watch(m.user)
	defer stop()
	ofGrantor, stop := m.Watch(grantor)
	defer stop()
	for {
		// The first look covers a withdrawal between the check and the watch.
		if _, _, err := m.open(ctx); problem.IsMendable(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ofUser:
		case <-ofGrantor:
		case <-time.After(recheckInterval):
		}
	}
}

// count is unsynced, so that a step still costs two synced commits.
func (g *Gateway) count(ctx context.Context, by users.User, e audit.Entry, used model.Usage) error {
	return g.DB.WriteUnsynced(ctx, func(tx *db.Tx) error {
		if _, err := g.Audit.Append(ctx, tx, by, e); err != nil {
			return err
		}
		return addUsage(ctx, tx, by.ID, e.Target, used)
	})
}
