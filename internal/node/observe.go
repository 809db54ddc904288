package node

import (
	"context"
	"net/http"
)

// observed answers a load balancer's probes, which name whatever host they like and carry no token.
func (n *Node) observed(asked context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/readyz":
			next.ServeHTTP(w, r)
		case asked.Err() != nil:
			http.Error(w, "This node is draining.", http.StatusServiceUnavailable)
		case n.server.DB.Ping(r.Context()) != nil:
			http.Error(w, "The database is not answering.", http.StatusServiceUnavailable)
		default:
			_, _ = w.Write([]byte("ready\n")) // The client has gone.
		}
	})
}
