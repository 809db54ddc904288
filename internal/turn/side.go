package turn

import (
	"context"
	"errors"
	"strings"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
)

// A sideModel does a chat's chores, outside its conversation, and counts what they use.
type sideModel struct {
	*Runner
	owner, ref string
	profile    *model.Profile
	model      model.Model
	usage      model.Usage
}

func (m *sideModel) open(ctx context.Context) (err error) {
	if m.model, err = m.Model(ctx, m.owner, m.ref); err != nil || m.profile != nil {
		return err
	}
	terms, err := m.Terms(ctx, m.owner, m.ref)
	m.profile = &terms.Profile
	return err
}

var errEnough = errors.New("the reply is long enough")

// ask returns a reply of about size bytes. It ends one that runs far past that, as a small model's may for ever.
func (m *sideModel) ask(ctx context.Context, instructions, text string, size int) (_ string, err error) {
	defer m.contain(&err)
	if ctx.Err() != nil { // Nothing is sent, and so nothing is counted.
		return "", ctx.Err()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	req := model.Request{Instructions: instructions, Messages: []model.Message{{Role: model.User, Text: text}}, Profile: *m.profile}
	if len(m.profile.Efforts) > 0 {
		req.Effort = m.profile.Effort("none")
	}
	var soFar strings.Builder
	reply, err := m.model.Reply(ctx, req, func(delta model.Delta) {
		if soFar.WriteString(delta.Text); soFar.Len() > 2*size {
			cancel(errEnough)
		}
	})
	if err != nil && errors.Is(context.Cause(ctx), errEnough) {
		reply, err = model.Reply{Text: strings.ToValidUTF8(soFar.String()[:size], "")}, nil
	}
	if err == nil || ctx.Err() == nil && reply.Usage != (model.Usage{}) {
		m.usage = m.usage.Plus(reply.Usage.At(m.profile.Price))
	} else if errors.Is(context.Cause(ctx), errStopped) {
		m.usage = m.usage.Plus(model.Usage{}.At(m.profile.Price)) // It is billed, but its count never came.
	}
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(reply.Text) == "" {
		return "", errEmptyReply
	}
	return reply.Text, nil
}

func (m *sideModel) used() []chat.Event {
	if m.usage == (model.Usage{}) {
		return nil
	}
	return []chat.Event{chat.Used{Model: m.ref, Usage: m.usage}}
}

const (
	titleInstructions = "Write a title of two to six words for a chat that begins with the message below, in the language of that message. Don't answer the message. Reply with the title alone."
	titleTime         = 30 * time.Second
)

// entitle names a chat while its turn goes on. If the process ends first, the next turn tries again.
func (w *worker) entitle(ctx context.Context, ref, message string) {
	timed, cancel := context.WithTimeout(ctx, titleTime)
	defer cancel()
	side, title := &sideModel{Runner: w.Runner, owner: w.claim.Owner, ref: ref}, ""
	err := side.open(timed)
	if err == nil {
		title, err = side.ask(timed, titleInstructions, chat.Quoted(chat.Clip(message, 2000)), 200)
	}
	if err != nil && ctx.Err() != nil {
		return
	}
	if err = errors.Join(err, w.claim.Update(context.WithoutCancel(ctx), learned(append(side.used(), chat.TitleFrom(title))...))); err != nil {
		w.Log.Info("A chat keeps its first words as its title.", "chat", w.claim.ID, "error", err)
	}
}
