//go:build postgres && linux

package e2e

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// A postgres is a server of one test's own, which syncs its commits and may be stopped.
type postgres struct {
	t        testing.TB
	dir, url string
}

func startPostgres(t testing.TB) *postgres {
	dir, err := os.MkdirTemp("", "pg-") //nolint:usetesting // Not the test's own, whose path is too long for a socket.
	must(t, err)
	p := &postgres{t, dir, "postgres://postgres@/postgres?host=" + dir}
	t.Cleanup(func() {
		_ = p.command("pg_ctl", "-m", "immediate", "stop").Run() // It may have been stopped.
		must(t, os.RemoveAll(dir))
	})
	if os.Getuid() == 0 {
		must(t, os.Chown(dir, nobody, nobody))
	}
	p.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	p.start()
	return p
}

const nobody = 65534

func (p *postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, append([]string{"-D", filepath.Join(p.dir, "data")}, args...)...)
	if cmd.Dir = p.dir; os.Getuid() == 0 { // PostgreSQL refuses to run as root.
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (p *postgres) run(name string, args ...string) {
	p.t.Helper()
	if out, err := p.command(name, args...).CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v. scripts/with-postgres puts it on PATH.\n%s", name, err, out)
	}
}

func (p *postgres) start() {
	p.run("pg_ctl", "-l", filepath.Join(p.dir, "log"), "-w", "-o", "-k "+p.dir+" -c listen_addresses=''", "start")
}

// crash leaves recovery to the next start.
func (p *postgres) crash() { p.run("pg_ctl", "-m", "immediate", "-w", "stop") }

func (p *postgres) exec(statements string) {
	p.t.Helper()
	conn, err := pgx.Connect(context.Background(), p.url)
	must(p.t, err)
	defer conn.Close(context.Background()) //nolint:errcheck // All is committed.
	_, err = conn.Exec(context.Background(), statements)
	must(p.t, err)
}

func (p *postgres) count(query string) (n int) {
	p.t.Helper()
	conn, err := pgx.Connect(context.Background(), p.url)
	must(p.t, err)
	defer conn.Close(context.Background()) //nolint:errcheck // It only read.
	must(p.t, conn.QueryRow(context.Background(), query).Scan(&n))
	return n
}

// loseAnswers returns the URL of a relay. While losing is set, it hangs up in place of every 15th answer to a commit.
func (p *postgres) loseAnswers() (url string, losing *atomic.Bool, lost *atomic.Int64) {
	losing, lost = new(atomic.Bool), new(atomic.Int64)
	listener, err := net.Listen("unix", filepath.Join(p.dir, ".s.PGSQL.1"))
	must(p.t, err)
	p.t.Cleanup(func() { _ = listener.Close() })
	var commits atomic.Int64
	relay := func(client net.Conn) {
		defer client.Close() //nolint:errcheck // The link is being cut.
		server, err := net.Dial("unix", filepath.Join(p.dir, ".s.PGSQL.5432"))
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
		for buffer := make([]byte, 1<<16); err == nil; {
			var n int
			if n, err = server.Read(buffer); losing.Load() && bytes.Contains(buffer[:n], []byte("COMMIT\x00")) && commits.Add(1)%15 == 0 {
				lost.Add(1)
				return
			}
			_, _ = client.Write(buffer[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return p.url + "&port=1", losing, lost
}
