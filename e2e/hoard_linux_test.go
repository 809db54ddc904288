package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"tidebreak/internal/api"
	"tidebreak/internal/frame"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
)

var hoards = flag.String("hoards", "", "a folder in which to keep BenchmarkScale's data between runs")

// A hoard is all that a user gathers over time, made through the API.
type hoard struct {
	*user
	Chats             []string
	Long, App, Folder string
}

// prose returns words that are as unevenly common as a language's.
func prose(seed, count int) string {
	words, zipf := make([]string, count), rand.NewZipf(rand.New(rand.NewPCG(uint64(seed), 0)), 1.1, 2, 20_000) //nolint:gosec // A seed is never negative.
	for i := range words {
		words[i] = fmt.Sprintf("word%x", zipf.Uint64())
	}
	return strings.Join(words, " ")
}

// toil is a model that works 10 steps for each "Go on", and otherwise takes its script from the prompt.
func toil() scripted.Model {
	var steps atomic.Int64
	return func(ctx context.Context, req model.Request) (string, error) {
		if len(req.Tools) == 0 {
			return "say " + prose(0, 6), nil
		} else if line, _ := scripted.FromPrompt(ctx, req); !strings.Contains(line, "no script") {
			return line, nil
		}
		switch step := int(steps.Add(1)); {
		case step%11 == 0:
			return "say " + prose(step, 40), nil
		case step%11%2 == 1:
			return fmt.Sprintf(`call write_file {"path":"%d.txt","content":%q}`, step%11/2, prose(step, 200)), nil
		default:
			return fmt.Sprintf(`call read_file {"path":"%d.txt"}`, (step%11-1)/2), nil
		}
	}
}

// newHoard has, times size: 1,000 chats, 100 of them with a waiting card, a chat of 10,000 events, 50 apps and a folder of 20,000 files.
func newHoard(b *testing.B, size int) *hoard {
	h := &hoard{user: newUser(b, toil())}
	root := h.dir
	if *hoards != "" {
		root = filepath.Join(*hoards, fmt.Sprint(size))
		h.data = filepath.Join(root, "data")
		h.env = append(h.env, "TIDEBREAK_DATA_DIR="+h.data)
	}
	kept, err := os.ReadFile(filepath.Join(root, "hoard.json"))
	if !errors.Is(err, fs.ErrNotExist) {
		must(b, errors.Join(err, json.Unmarshal(kept, h)))
		return h
	}
	s := h.serve()
	defer s.kill()
	client := s.client(b)
	h.Folder, h.Chats = filepath.Join(root, "folder"), make([]string, 1000*size)
	inParallel(b, 20_000*size, func(i int) error {
		dir := filepath.Join(h.Folder, fmt.Sprint("year", i/10_000), fmt.Sprint("box", i/100))
		return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, fmt.Sprint("note", i, ".md")), fmt.Appendf(nil, "Note %d.\n%s\n", i, strings.Repeat("Plain words. ", 40)), 0o600))
	})
	inParallel(b, 50*size, func(i int) error {
		_, err := api.ImportApp.Call(b.Context(), client, api.AppImport{Body: api.AppUpload{Files: frame.Files{
			"index.html": []byte("<p>" + prose(i, 2000)), "manifest.json": fmt.Appendf(nil, `{"name":"App %d","capabilities":[]}`, i),
		}}})
		return err
	})
	h.App = call[[]struct{ ID string }](b, s, "GET /api/v1/apps", "")[0].ID
	s.request(b, "PUT /api/v1/model-overrides?id=openai-compatible/scripted", `{"context":24000}`) // Or the model would take minutes to read its prompts.
	inParallel(b, len(h.Chats), func(i int) (err error) {
		script := ` => call list_dir {"path":"."} => say ` + prose(i, 40)
		if i%10 == 0 {
			script = fmt.Sprintf(` => call write_file {"path":"note.md","content":%q} => say Saved.`, prose(i, 100))
		}
		if h.Chats[i], err = begin(b.Context(), client, api.ChatSettings{}, prose(-i, 20)+script); err != nil {
			return err
		}
		return untilRest(b.Context(), client, h.Chats[i], 0)
	})
	h.Long = h.run(0, "chat", "create", "--permission-mode", "auto")
	for seq := int64(0); seq < int64(10_000*size); seq = call[api.Chat](b, s, "GET /api/v1/chats/"+h.Long, "").Seq {
		s.send(b, h.Long, "Go on")
		must(b, untilRest(b.Context(), client, h.Long, seq))
	}
	h.run(0, "chat", "search", "word1") // The index catches up.
	kept, err = json.Marshal(h)
	must(b, errors.Join(err, os.WriteFile(filepath.Join(root, "hoard.json"), kept, 0o600)))
	return h
}

func inParallel(b *testing.B, count int, do func(i int) error) {
	b.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	must(b, group.Wait())
}

func (s *server) client(t testing.TB) *api.Client {
	client, err := api.Remote(s.URL, s.Token)
	must(t, err)
	return client
}

// begin sends the first message of a new chat.
func begin(ctx context.Context, client *api.Client, settings api.ChatSettings, text string) (string, error) {
	made, err := api.CreateChat.Call(ctx, client, api.NewChat{Body: settings})
	if err == nil {
		_, err = api.Send.Call(ctx, client, api.Sending{Chat: made.ID, Body: api.NewMessage{Text: text}})
	}
	return made.ID, err
}

// untilRest returns once a chat has stopped running, after an event.
func untilRest(ctx context.Context, client *api.Client, id string, after int64) error {
	rests := errors.New("it rests")
	err := client.Follow(ctx, id, after, func(u api.Update) error {
		if u.Status != "" && u.Status != "running" {
			return rests
		}
		return nil
	})
	if errors.Is(err, rests) {
		return nil
	}
	return err
}
