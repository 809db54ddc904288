package node

import (
	"bytes"
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"tidebreak/internal/problem"
)

// A certificate follows its two files, so a renewal needs no restart.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mu        sync.Mutex
	looked    time.Time
	cert, key []byte // as last read, good or not
	current   *tls.Certificate
}

func servingTLS(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, log: log}
	if err := c.reload(); err != nil {
		return nil, problem.Invalid.Errorf("The certificate can't be used: %w. Check %s and %s.", err, certVariable, keyVariable)
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}, GetCertificate: c.get}, nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.looked) >= time.Second {
		// A renewal writes one file and then the other.
		if err := c.reload(); err != nil {
			c.log.Warn("The new certificate can't be used, so the last one still is.", "error", err)
		}
	}
	return c.current, nil
}

// reload reports each bad pair of files once.
func (c *certificate) reload() error {
	c.looked = time.Now()
	cert, certErr := os.ReadFile(c.certFile)
	key, keyErr := os.ReadFile(c.keyFile)
	if c.current != nil && bytes.Equal(cert, c.cert) && bytes.Equal(key, c.key) {
		return nil
	}
	c.cert, c.key = cert, key
	if err := errors.Join(certErr, keyErr); err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err == nil {
		c.current = &pair
	}
	return err
}
