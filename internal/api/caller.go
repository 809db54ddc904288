package api

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
	"tidebreak/internal/turn/journal"
)

// A caller is whoever sent a request.
type caller struct {
	user  users.User
	token users.Token // zero for the data folder's own token, and for a local command
}

type callerKey struct{}

func (s *Server) sessionOf(ctx context.Context) session { return s.as(ctx.Value(callerKey{}).(caller)) }

func (s *Server) as(c caller) session { return session{Server: s, caller: c, owner: c.user.ID} }

func tokenOf(r *http.Request) string {
	if scheme, token, ok := strings.Cut(r.Header.Get("Authorization"), " "); ok && strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	// A browser can put no header on a WebSocket but this one.
	for protocol := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(protocol), "bearer."); ok {
			return token
		}
	}
	return ""
}

func (s *Server) identify(ctx context.Context, secret string) (c caller, err error) {
	switch {
	case secret != "" && subtle.ConstantTimeCompare([]byte(secret), []byte(s.OperatorToken)) == 1:
		return caller{user: users.Operator()}, nil
	case !s.Team():
		return c, users.ErrUnknown
	}
	c.user, c.token, err = s.Users.Authenticate(ctx, secret)
	return c, err
}

// signedIn admits a request whose token is good for its path, and tells next who sent it.
func (s *Server) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, err := s.identify(r.Context(), tokenOf(r))
		switch within := fmt.Sprintf("%s/%s/", prefix, c.token.Scope); {
		case err != nil:
			s.failToIdentify(w, err)
		case c.token.Scope == users.MetricsScope:
			refuse(w, http.StatusForbidden, "This token reaches only /metrics. Make one without a scope.")
		case c.token.Scope != "" && !strings.HasPrefix(r.URL.EscapedPath(), within):
			refuse(w, http.StatusForbidden, fmt.Sprintf("This token reaches only %s. Make one without a scope.", within))
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, c)))
		}
	})
}

func (s *Server) failToIdentify(w http.ResponseWriter, err error) {
	if !errors.Is(err, users.ErrUnknown) {
		s.fail(w, err) // Never a 401, on which a browser would forget a good token.
		return
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	refuse(w, http.StatusUnauthorized, s.wrongToken())
}

func (s *Server) wrongToken() string {
	if s.Team() {
		return "The token is missing, wrong, expired or revoked. Send `Authorization: Bearer TOKEN`, with a token made in Settings, under Account. If you sign in through your organisation and haven't for 30 days, do so once in a browser."
	}
	return "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, with the token from listen.json in the server's data folder."
}

var errNotAdmin = problem.Forbidden.Errorf("Only an admin may do that. Ask one of this server's admins.")

// defineAdmin is define for an operation that only admins may call.
func defineAdmin[In, Out any](id, route, summary string, handle func(context.Context, session, In) (Out, error)) Operation[In, Out] {
	return define(id, route, summary+" (admins only)", func(ctx context.Context, s session, in In) (out Out, err error) {
		if !s.user.Admin {
			return out, errNotAdmin
		}
		return handle(ctx, s, in)
	})
}

// needTeam refuses what a person's own Tidebreak has no use for.
func (s *Server) needTeam() error {
	if s.Team() {
		return nil
	}
	return problem.Conflict.Errorf("This Tidebreak serves one person, and has no users or tokens. A team's server keeps its data in PostgreSQL: set TIDEBREAK_DATABASE_URL.")
}

// The topics of changes to what users may do. They are apart from lists, so that a chat's changes cost no check.
const everyonesRights = "rights"

func rightsOf(user string) string { return "rights of " + user }

// RightsChanged tells every node and window that the role, tokens or grants of a user, or of [journal.Everyone], have changed.
func RightsChanged(j *journal.Journal, user string) {
	if j.ListsChanged(user); user == journal.Everyone {
		j.Tell(everyonesRights)
	} else {
		j.Tell(rightsOf(user))
	}
}

// WatchRights signals those changes that may concern a user.
func WatchRights(j *journal.Journal, user string) (changes <-chan struct{}, stop func()) {
	signal := j.Listen(rightsOf(user), everyonesRights)
	return signal.C, signal.Close
}
