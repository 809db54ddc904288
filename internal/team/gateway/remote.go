package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/model/stream"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/rest"
)

// freshFor spares an app's files and calls a request each. It delays no refusal: those are the server's.
const freshFor = 2 * time.Second

// The parts of a catalogue, each named as its route and its column are.
const (
	modelsPart = "models"
	apisPart   = "apis"
)

// An asking is the state of one owner's part.
type asking struct {
	sync.Mutex
	next time.Time
}

// forget has the catalogue asked for again.
func (l *Link) forget(owner string) {
	l.asked.Clear()
	l.changed(owner)
}

// refresh brings a part of the stored catalogue up to date. While the server is away the last one stands, so that the library still opens.
func (l *Link) refresh(ctx context.Context, owner, part string) (stored, error) {
	entry, _ := l.asked.LoadOrStore([2]string{owner, part}, new(asking))
	a := entry.(*asking)
	a.Lock()
	defer a.Unlock()
	if time.Now().After(a.next) {
		err := l.signedIn(ctx, owner, func(s stored, token string) error {
			var now json.RawMessage
			if err := l.get(ctx, s.url, token, routes+"/"+part, &now); err != nil {
				return err
			}
			if last := map[string][]byte{modelsPart: s.models, apisPart: s.apis}[part]; string(now) == string(last) {
				return nil
			}
			defer l.changed(owner)
			_, err := l.db.Exec(ctx, `UPDATE gateway_links SET `+part+` = $3 WHERE owner = $1 AND sealed_token = $2`, owner, s.sealedToken, string(now))
			return err
		})
		switch kind := problem.KindOf(err); {
		case err == nil:
			a.next = time.Now().Add(freshFor)
		case ctx.Err() == nil && (kind == problem.Unavailable || kind == problem.TooMany):
			a.next = time.Now().Add(askTimeout)
		default:
			return stored{}, err
		}
	}
	s, err := l.load(ctx, owner)
	if err != nil {
		return s, err
	}
	return s, s.check()
}

// Standing implements [provider.Gateway].
func (l *Link) Standing(ctx context.Context, owner string) (provider.Standing, error) {
	s, err := l.load(ctx, owner)
	if s.url == "" {
		return provider.Standing{}, err
	}
	return provider.Standing{URL: s.url, Revision: digest(s.models, s.expires.String())}, nil
}

// Models implements [provider.Gateway].
func (l *Link) Models(ctx context.Context, owner string) (models []provider.Granted, err error) {
	s, err := l.refresh(ctx, owner, modelsPart)
	if err == nil {
		err = json.Unmarshal(s.models, &models)
	}
	return models, err
}

func (l *Link) mayHaveAPIs(ctx context.Context, owner string) (bool, error) {
	s, err := l.load(ctx, owner)
	return s.url != "", err
}

// APIs implements [Source]. A revision names its server too, or another could pass for the one that has consent.
func (l *Link) APIs(ctx context.Context, owner string) (apis []API, err error) {
	s, err := l.refresh(ctx, owner, apisPart)
	if err == nil {
		err = json.Unmarshal(s.apis, &apis)
	}
	for i := range apis {
		apis[i].Revision += s.mark()
		apis[i].Where += ", through " + s.url
	}
	return apis, err
}

func (s stored) mark() string { return " at " + s.url }

// Types implements [Source].
func (l *Link) Types(ctx context.Context, owner, api, name string) (string, error) {
	var answer struct{ Types string }
	err := l.signedIn(ctx, owner, func(s stored, token string) error {
		return l.get(ctx, s.url, token, routes+"/types?"+url.Values{"api": {api}, "name": {name}}.Encode(), &answer)
	})
	return answer.Types, err
}

// Call implements [Source].
func (l *Link) Call(ctx context.Context, owner string, call Call) (rest.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var answer Answer
	err := l.signedIn(ctx, owner, func(s stored, token string) error {
		var here bool
		if call.Revision, here = strings.CutSuffix(call.Revision, s.mark()); !here {
			return problem.Conflict.Errorf("This Tidebreak has signed in to another server since you consented, so nothing was sent. Review the app's access again.")
		}
		body, err := json.Marshal(call)
		if err != nil {
			return problem.Invalid.Errorf("The arguments are not JSON: %w.", err)
		}
		return l.exchange(ctx, http.MethodPost, s.url, token, routes+"/calls", body, &answer)
	})
	switch kind := problem.KindOf(err); {
	case kind == problem.Forbidden, kind == problem.Conflict:
		l.forget(owner)
	case errors.Is(err, tool.ErrOutcomeUnknown):
		err = problem.Unavailable.Errorf("%w The call may have been carried out, so check before repeating it.", err)
	case err == nil && answer.Response == nil:
		err = problem.Unavailable.Errorf("%w", problem.Reword(tool.ErrOutcomeUnknown, answer.Failure))
	case err == nil:
		return *answer.Response, nil
	}
	return rest.Response{}, err
}

// Model implements [provider.Gateway].
func (l *Link) Model(owner, name string) model.Model { return relayedModel{l, owner, name} }

type relayedModel struct {
	*Link
	owner, name string
}

func (m relayedModel) Reply(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	body, err := json.Marshal(promptOf(m.name, req))
	if err != nil {
		return model.Reply{}, err
	}
	events := &eventReader{emit: emit}
	err = m.signedIn(ctx, m.owner, func(s stored, token string) error {
		err := stream.Server{Provider: provider.GatewayName, BaseURL: s.url, Key: token}.PostForLines(ctx, RepliesPath, [][]byte{body}, events)
		if failure, _ := errors.AsType[*model.Error](err); failure != nil && !failure.Transient {
			m.forget(m.owner) // The grant may be gone, or the sign-in.
			if err := m.get(ctx, s.url, token, routes+"/account", new(json.RawMessage)); errors.Is(err, errUnknownToken) {
				return err
			}
		}
		return err
	})
	return events.reply, err
}

// An eventReader is the [stream.Handler] of a relayed reply.
type eventReader struct {
	emit  func(model.Delta)
	reply model.Reply
	seen  int
}

func (r *eventReader) Event(line []byte) (last bool, err error) {
	var e event
	if err := json.Unmarshal(line, &e); err != nil {
		return false, stream.Final("The gateway's answer can't be read. Use the same version of Tidebreak as the server.")
	}
	if r.seen++; e.Delta != nil {
		r.emit(*e.Delta)
	}
	if e.Reply != nil {
		r.reply = *e.Reply
	}
	if e.Error != nil {
		return true, e.Error
	}
	return e.Reply != nil, nil
}

func (*eventReader) Whole() bool { return false }

// Size counts heartbeats too, since the server bounds its provider's silence.
func (r *eventReader) Size() int { return r.seen }
