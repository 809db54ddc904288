//go:build postgres && linux

package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"math/big"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTLSIsServedAndItsCertificateRenewed(t *testing.T) {
	dir, roots := t.TempDir(), x509.NewCertPool()
	certFile, keyFile := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	issue := func(serial int64) {
		public, private, _ := ed25519.GenerateKey(nil)
		template := &x509.Certificate{SerialNumber: big.NewInt(serial), DNSNames: []string{"tidebreak.example.com"}, NotAfter: time.Now().Add(time.Hour)}
		cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		key, _ := x509.MarshalPKCS8PrivateKey(private)
		encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
		roots.AppendCertsFromPEM(encoded)
		must(t, errors.Join(err, os.WriteFile(certFile, encoded, 0o600), os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)))
	}
	issue(1)
	tm := newTeam(t, "TIDEBREAK_PUBLIC_URL=https://Tidebreak.example.com:443/", "TIDEBREAK_TLS_CERT="+certFile, "TIDEBREAK_TLS_KEY="+keyFile)
	serial := func() int64 {
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "tidebreak.example.com"}, ForceAttemptHTTP2: true}
		defer transport.CloseIdleConnections()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, tm.server.URL+"/api/v1/chats", nil)
		request.Host, request.Header = "tidebreak.example.com", http.Header{"Authorization": {"Bearer " + tm.server.Token}, "Origin": {"https://tidebreak.example.com"}}
		response, err := transport.RoundTrip(request)
		must(t, err)
		if _ = response.Body.Close(); response.StatusCode != http.StatusOK || response.ProtoMajor != 2 || response.Header.Get("Strict-Transport-Security") == "" {
			t.Fatalf("got %+v", response)
		}
		return response.TLS.PeerCertificates[0].SerialNumber.Int64()
	}
	if serial() != 1 {
		t.Error("it serves another certificate")
	}
	must(t, os.WriteFile(keyFile, []byte("half written"), 0o600))
	eventually(t, "the bad pair is noticed", func() bool {
		logged, _ := os.ReadFile(filepath.Join(tm.data, "logs", "tidebreak.log"))
		return serial() == 1 && strings.Contains(string(logged), "the last one still is")
	})
	issue(2)
	eventually(t, "the new certificate is served", func() bool { return serial() == 2 })
	if link := tm.run(0, "user", "link", "local"); !strings.HasPrefix(link, "https://tidebreak.example.com/#sign-in=") {
		t.Errorf("the link is %s", link)
	}
	if printed := tm.server.log(); strings.Contains(printed, "#sign-in") {
		t.Errorf("it printed the operator's link: %s", printed)
	}
}

func TestAnUnsafeSetUpIsRefused(t *testing.T) {
	tm := newTeam(t)
	const oidc, public = "TIDEBREAK_OIDC_ISSUER=https://id.example.com TIDEBREAK_OIDC_CLIENT_ID=tidebreak ", "TIDEBREAK_PUBLIC_URL=https://tidebreak.example.com "
	for env, want := range map[string]string{
		"":     "listens only on this machine",
		public: "nothing here serves that",
		oidc:   "Say who may sign in",
		"TIDEBREAK_PUBLIC_URL=http://127.0.0.1:8080":                 "listens only on this machine",
		"TIDEBREAK_PUBLIC_URL=http://tidebreak.example.com":          "must be https",
		"TIDEBREAK_TRUSTED_PROXIES=10.0.0.1":                         "Set TIDEBREAK_PUBLIC_URL",
		public + "TIDEBREAK_TRUSTED_PROXIES=0.0.0.0/0":               "which is everyone",
		public + "TIDEBREAK_TLS_CERT=cert.pem":                       "go together",
		public + "TIDEBREAK_TLS_CERT=cert.pem TIDEBREAK_TLS_KEY=key": "can't be used",
		oidc + "TIDEBREAK_OIDC_ADMINS=*":                             "can't be *",
		oidc + "TIDEBREAK_OIDC_ALLOW=*":                              "needs TIDEBREAK_PUBLIC_URL",
		oidc + "TIDEBREAK_OIDC_ALLOW=* TIDEBREAK_DATABASE_URL=":      "Set TIDEBREAK_DATABASE_URL",
	} {
		cmd := tm.command("serve", "--listen", "192.0.2.1:7460") // No machine has this address, so a mistake here opens no port.
		cmd.Env = slices.Concat(cmd.Env, strings.Fields(env))
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("with %s: %s", env, out)
		}
	}
}
