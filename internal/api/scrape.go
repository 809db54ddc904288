package api

import (
	"crypto/sha256"
	"errors"
	"net/http"
	"sync"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/team/users"
)

// ForScrapers admits an admin's token for metrics from anywhere, since Prometheus asks each node
// directly. Their token without a scope is taken only where the door would let it in.
func (s *Server) ForScrapers(next http.Handler) http.Handler {
	public := s.public()
	var admitted sync.Map // of the caller, by the secret's hash: metrics matter most while the database is away
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := sha256.Sum256([]byte(tokenOf(r)))
		c, err := s.identify(r.Context(), tokenOf(r))
		switch last, known := admitted.Load(key); {
		case known && errors.Is(err, db.ErrAway) && time.Now().Before(last.(caller).token.Expires):
			c, err = last.(caller), nil
		case err == nil && c.user.Admin && c.token.Scope == users.MetricsScope:
			admitted.Store(key, c)
		default:
			admitted.Delete(key)
		}
		switch {
		case err != nil:
			s.failToIdentify(w, err)
		case !c.user.Admin:
			s.fail(w, errNotAdmin)
		case c.token.Scope == users.MetricsScope, c.token.Scope == "" && s.objection(r, public) == "":
			next.ServeHTTP(w, r)
		default:
			refuse(w, http.StatusForbidden, "This token is not taken for /metrics here. Make one with `tidebreak token create prometheus --scope metrics`, and revoke this one if it was sent unencrypted.")
		}
	})
}
