package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tidebreak/internal/egress"
	"tidebreak/internal/loopback"
	"tidebreak/internal/problem"
)

const usualAddress = "127.0.0.1:7460"

// A Listening is what listen.json holds.
type Listening struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Detour, which only [Node.Serve] gives, tells the user why the address is not the expected one.
	Detour string `json:"-"`
}

// ErrServing says that the data folder has a server already.
var ErrServing = errors.New("Tidebreak is already serving this data folder")

// Listening returns the address and token of the data folder's server.
func (n *Node) Listening() (Listening, error) { return readListening(n.server.DataDir) }

func readListening(dataDir string) (listening Listening, err error) {
	encoded, err := os.ReadFile(filepath.Join(dataDir, "listen.json"))
	if err == nil {
		err = json.Unmarshal(encoded, &listening)
	}
	return listening, err
}

// IsServed reports whether the data folder's server takes connections. listen.json alone doesn't tell, since a crash leaves it.
func (n *Node) IsServed(ctx context.Context) bool {
	listening, err := n.Listening()
	if err != nil {
		return false
	}
	_, address, _ := strings.Cut(listening.URL, "://")
	connection, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	return err == nil && connection.Close() == nil
}

// ListensAt reports whether an address is that of the data folder's server.
func (n *Node) ListensAt(address *url.URL) bool {
	return listensAt(n.server.DataDir, n.server.PublicURL, address)
}

func listensAt(dataDir, publicURL string, address *url.URL) bool {
	if public, err := url.Parse(publicURL); err == nil && publicURL != "" && egress.Port(address) == egress.Port(public) &&
		(strings.EqualFold(address.Hostname(), public.Hostname()) || loopback.Is(address.Hostname()) && loopback.Is(public.Hostname())) {
		return true
	}
	listening, err := readListening(dataDir)
	return err == nil && (loopback.Is(address.Hostname()) && strings.HasSuffix(listening.URL, ":"+address.Port()) || strings.HasSuffix(listening.URL, "//"+address.Host))
}

// urlOf returns the address at which this machine reaches a listener.
func urlOf(listener net.Listener, secure bool) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if secure {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

// listen keeps to the address that it chose last time, since a browser's sign-in belongs to one port.
// It goes beyond loopback only if what arrives from there is encrypted.
func listen(ctx context.Context, address, memory string, encrypted bool) (listener net.Listener, detour string, err error) {
	if address != "" {
		listener, err = listenAt(ctx, address, encrypted)
		return listener, "", err
	}
	last, _ := os.ReadFile(memory) // There is none at first.
	wanted := cmp.Or(string(last), usualAddress)
	if listener, err = listenAt(ctx, wanted, false); err != nil {
		if listener, err = listenAt(ctx, "127.0.0.1:0", false); err == nil {
			detour = detourFrom(wanted, listener.Addr(), len(last) > 0)
		}
	}
	if err == nil && len(last) == 0 {
		_ = writePrivate(memory, []byte(listener.Addr().String())) // At worst, the user signs in again.
	}
	return listener, detour, err
}

func detourFrom(wanted string, got net.Addr, usedBefore bool) string {
	said := "Another program is using " + wanted + ", so Tidebreak is at " + got.String()
	if !usedBefore {
		return said + " from now on."
	}
	return said + " this time. Your chats and keys are all here, but unsent drafts and the theme stay with the usual address. To go back to it, close that program and start Tidebreak again."
}

func listenAt(ctx context.Context, address string, encrypted bool) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, problem.Invalid.Errorf("%q is not an address to listen on. It looks like %s.", address, usualAddress)
	}
	if host = cmp.Or(host, "127.0.0.1"); !loopback.Is(host) && !encrypted {
		return nil, problem.Invalid.Errorf("Tidebreak listens only on this machine, and %s is not a loopback address. Use 127.0.0.1, and an SSH tunnel to reach it from elsewhere. "+
			"A team's server may listen there, given TIDEBREAK_DATABASE_URL, %s and TLS. %s", host, publicVariable, howToEncrypt)
	}
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, problem.Unavailable.Errorf("Tidebreak can't listen there (%w). Choose another port with --listen, or 127.0.0.1:0 for any free one.", err)
	}
	return listener, nil
}

// writePrivate replaces a file at once, with one that only its owner can read.
func writePrivate(path string, data []byte) error {
	draft := path + "." + rand.Text()[:8]
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return os.Rename(draft, path)
}
