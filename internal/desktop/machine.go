package desktop

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
)

// A page is one load of the web app.
type page struct {
	origin, key       string
	remote            bool
	borrowed          bool
	confined, greeted atomic.Bool
	ctx               context.Context // ends with the next load
	end               context.CancelFunc

	wanted  atomic.Pointer[string] // a place, in case it was asked for before the page could hear
	watch   atomic.Pointer[watch]  // while an app runs in it
	relayed atomic.Pointer[context.CancelFunc]
	dropped sync.Map // paths, by ticket

	watching sync.Mutex   // held while watch is replaced
	heeded   atomic.Int64 // the request that last did so
}

func (s *Shell) current() *page {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.page
}

// load shows a machine. The fragment is for the page alone, and goes in no request.
func (s *Shell) load(origin, path string, remote bool, fragment url.Values) {
	p := &page{origin: origin, key: rand.Text(), remote: remote}
	s.mu.Lock()
	if s.page != nil {
		s.page.end()
	}
	p.ctx, p.end = context.WithCancel(s.ctx)
	s.page, p.borrowed = p, s.borrowed && !remote
	s.mu.Unlock()

	s.memory.Change(func(r *Remembered) {
		if r.Attached = remote; remote {
			r.Remote = origin
		}
	})
	s.native.SetTitle(p.title())
	fragment.Set("desktop", p.key)
	p.confined.Store(s.native.Load(origin + within(path) + "#" + fragment.Encode()))
}

// within keeps a path from naming another host, or having a fragment.
func within(path string) string {
	parsed, err := url.Parse(path)
	if err != nil {
		return "/"
	}
	return (&url.URL{Path: "/" + strings.TrimLeft(parsed.Path, `/\`), RawQuery: parsed.RawQuery}).RequestURI()
}

// title gives the address, which a remote page can't misstate.
func (p *page) title() string {
	if p.remote {
		_, host, _ := strings.Cut(p.origin, "://")
		return "Tidebreak, attached to " + host
	}
	return "Tidebreak"
}

// resume shows the machine that the window was last on, if it answers.
func (s *Shell) resume(ctx context.Context) {
	var err error
	if last := s.memory.Get(); last.Attached {
		if err = s.Attach(ctx, last.Remote); err == nil {
			return
		}
	}
	if s.ShowLocal("/"); err != nil {
		s.spawn(func() { s.tell(ctx, "The window is back on this computer", err) })
	}
}

// ShowLocal shows this computer's Tidebreak, signed in.
func (s *Shell) ShowLocal(path string) {
	s.mu.Lock()
	ctx := s.ctx
	s.mu.Unlock()
	listening, err := s.node.Listening()
	var client *api.Client
	var signIn api.SignIn
	if err == nil {
		client, err = api.Remote(listening.URL, listening.Token) // It may be a command's server.
	}
	if err == nil {
		signIn, err = api.NewSignIn.Call(ctx, client, api.None{})
	}
	if err != nil {
		s.tell(ctx, "Tidebreak can't be shown", err)
		return
	}
	s.load(listening.URL, path, false, url.Values{"sign-in": {signIn.Code}})
}

const reachTime = 5 * time.Second

// Attach shows another machine's Tidebreak, given its sign-in link or, once signed in, its URL. Turns here go on.
func (s *Shell) Attach(ctx context.Context, link string) error {
	if link = strings.TrimSpace(link); !strings.Contains(link, "://") {
		link = "http://" + link
	}
	parsed, err := api.ServerURL(link)
	if err != nil {
		return err
	}
	origin := parsed.Scheme + "://" + strings.ToLower(parsed.Host)
	if s.node.ListensAt(parsed) {
		return problem.Invalid.Errorf("%s is this computer's own Tidebreak. Give the tunnel another port, as in `ssh -L 7470:127.0.0.1:7460 HOST`, and put that port in the link.", origin)
	}
	if err := reach(ctx, origin); err != nil {
		return err
	}
	fragment := url.Values{}
	if given, _ := url.ParseQuery(parsed.Fragment); given.Has("sign-in") {
		fragment.Set("sign-in", given.Get("sign-in"))
	}
	s.load(origin, "/", true, fragment)
	return nil
}

// reach goes direct and follows no redirect, like the window.
func reach(ctx context.Context, origin string) error {
	ctx, cancel := context.WithTimeout(ctx, reachTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+"/healthz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return problem.Unavailable.Errorf("%s can't be reached: %w. Check that `tidebreak serve` runs there, and that any tunnel is open.", origin, err)
	}
	defer response.Body.Close()
	if said, _ := io.ReadAll(io.LimitReader(response.Body, 16)); string(said) != "ok\n" {
		return problem.Unavailable.Errorf("%s answers (%s), but not as Tidebreak does. Check the address and its port.", origin, response.Status)
	}
	return nil
}

// Go brings the window forward, at a place on the machine that it shows.
func (s *Shell) Go(path string) {
	s.native.Show()
	if p := s.current(); p != nil && path != "" {
		p.wanted.Store(&path)
		s.send(p, reply{Event: "go", Value: within(path)})
	}
}
