package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"
)

// NewSignIn makes the code of a sign-in link, which is the server's URL followed by /#sign-in=CODE.
var NewSignIn = define("new-sign-in", "POST /sign-ins", "Make a code that signs one browser in, within ten minutes",
	func(_ context.Context, s session, _ None) (SignIn, error) { return SignIn{s.signIns.issue()}, nil })

// A SignIn is good for one use, so a link in a browser's history or a log gives nothing away.
type SignIn struct {
	Code string `json:"code"`
}

// Link returns the address that uses the code. As a fragment, it isn't sent in any request for a page.
func (s SignIn) Link(serverURL string) string { return serverURL + "/#sign-in=" + s.Code }

const signInLifetime = 10 * time.Minute

type signIns struct {
	mu      sync.Mutex
	expires map[string]time.Time
}

func (s *signIns) issue() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expires == nil {
		s.expires = map[string]time.Time{}
	}
	maps.DeleteFunc(s.expires, func(_ string, at time.Time) bool { return time.Now().After(at) })
	code := rand.Text()
	s.expires[code] = time.Now().Add(signInLifetime)
	return code
}

func (s *signIns) redeem(code string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.expires, code)
	return time.Now().Before(s.expires[code])
}

// serveSignIn trades a code for the token. The page keeps that in its origin's
// storage, since a cookie would be sent to every other port of localhost too.
func (s *Server) serveSignIn(token string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in SignIn
		if json.NewDecoder(io.LimitReader(r.Body, 1024)).Decode(&in) != nil || !s.signIns.redeem(in.Code) {
			refuse(w, http.StatusUnauthorized, "This link has been used, or has expired.")
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(map[string]string{"token": token}) // The client has gone.
	}
}
