package secret

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zalando/go-keyring"
	"golang.org/x/sync/errgroup"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
)

// A machine has a data folder, and a credential store that is never the real one.
type machine struct {
	t        *testing.T
	database dbtest.Database
	dir      string
	variable string
	hasStore bool
	locked   chan struct{} // unless nil, the store waits on it and then refuses

	mu   sync.Mutex
	keys map[string]string
}

func newMachine(t *testing.T, hasStore bool) *machine {
	return &machine{t: t, database: dbtest.New(t), dir: t.TempDir(), hasStore: hasStore, keys: map[string]string{}}
}

// start returns the box of a new process.
func (m *machine) start() *Box {
	b := New(m.database.Open(m.t), m.dir)
	present := m.hasStore
	b.variable = m.variable
	b.system = systemStore{present: func() (bool, error) { return present, nil }, keyring: m, timeout: time.Minute}
	return b
}

func (m *machine) use(fn func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.locked != nil {
		<-m.locked
		return errors.New("the prompt was dismissed")
	}
	return fn()
}

func (m *machine) Get(_, user string) (text string, err error) {
	err = m.use(func() error {
		if text = m.keys[user]; text == "" {
			return keyring.ErrNotFound
		}
		return nil
	})
	return text, err
}

func (m *machine) Set(_, user, text string) error {
	return m.use(func() error { m.keys[user] = text; return nil })
}

func (m *machine) Delete(_, user string) error {
	return m.use(func() error { delete(m.keys, user); return nil })
}

func (m *machine) files() []string {
	files, _ := filepath.Glob(filepath.Join(m.dir, "*"))
	return files
}

func (m *machine) seal() []byte {
	m.t.Helper()
	sealed, err := m.start().Seal(m.t.Context(), []byte("hunter2"), "test")
	if err != nil {
		m.t.Fatal(err)
	}
	return sealed
}

func (m *machine) mustOpen(b *Box, sealed []byte) {
	m.t.Helper()
	if got, err := b.Open(m.t.Context(), sealed, "test"); err != nil || string(got) != "hunter2" {
		m.t.Errorf("Open = %q, %v", got, err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %v, want one with %q", err, words)
	}
}

func keyOf(b byte) string { return key(bytes.Repeat([]byte{b}, keySize)).text() }

func TestTheKeyGoesToTheBestStore(t *testing.T) {
	for _, c := range []struct {
		variable    string
		hasStore    bool
		store       string
		keys, files int
	}{
		{keyOf(1), true, "TIDEBREAK_SECRET_KEY", 0, 0},
		{"", true, "the system's credential store", 1, 0},
		{"", false, "a file, ", 0, 1},
	} {
		m := newMachine(t, c.hasStore)
		m.variable = c.variable
		before, err := m.start().Check(t.Context())
		if err != nil || !strings.HasPrefix(before, c.store) || len(m.keys)+len(m.files()) != 0 {
			t.Fatalf("Store = %q, %v; want %q and no key yet", before, err, c.store)
		}
		sealed := m.seal()
		m.hasStore = true // One that appears later changes nothing.
		m.mustOpen(m.start(), sealed)
		if after, err := m.start().Check(t.Context()); after != before || len(m.keys) != c.keys || len(m.files()) != c.files {
			t.Errorf("%s: Store = %q, %v; %d keys, files %v", c.store, after, err, len(m.keys), m.files())
		}
		for _, file := range m.files() {
			if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
				t.Errorf("key file: %v, %v", info, err)
			}
		}
	}
}

func TestASecretOpensOnlyUnchangedAndForItsPurpose(t *testing.T) {
	m := newMachine(t, false)
	sealed := m.seal()
	if bytes.Contains(sealed, []byte("hunter2")) || bytes.Equal(sealed, m.seal()) {
		t.Errorf("sealed = %q, which is readable or repeats", sealed)
	}
	b := m.start()
	_, err := b.Open(t.Context(), sealed, "other")
	wantError(t, err, "stored for something else")
	for _, damaged := range [][]byte{nil, sealed[:5], sealed[1:]} {
		_, err = b.Open(t.Context(), damaged, "test")
		wantError(t, err, "damaged")
	}
}

func TestProcessesThatStartTogetherShareOneKey(t *testing.T) {
	for _, hasStore := range []bool{false, true} {
		m := newMachine(t, hasStore)
		var boxes []*Box
		for range 8 {
			boxes = append(boxes, m.start())
		}
		sealed := make([][]byte, len(boxes))
		var all errgroup.Group
		for i, b := range boxes {
			all.Go(func() (err error) {
				sealed[i], err = b.Seal(t.Context(), []byte("hunter2"), "test")
				return err
			})
		}
		if err := all.Wait(); err != nil {
			t.Fatal(err)
		}
		later := m.start()
		for _, each := range sealed {
			m.mustOpen(later, each)
		}
		if n := len(m.keys) + len(m.files()); n != 1 {
			t.Errorf("%d keys are left, want 1", n)
		}
	}
}

func TestAKeyThatCannotBeHadIsNeverReplaced(t *testing.T) {
	for _, c := range []struct {
		name, variable string
		hasStore       bool
		lose           func(*machine)
		want           string
	}{
		{"deleted from the store", "", true, func(m *machine) { clear(m.keys) }, "missing from the system's credential store"},
		{"store not running", "", true, func(m *machine) { m.hasStore = false }, "not running"},
		{"store locked", "", true, func(m *machine) { m.locked = make(chan struct{}); close(m.locked) }, "Unlock it"},
		{"file deleted", "", false, func(m *machine) { _ = os.Remove(m.files()[0]) }, "missing from a file"},
		{"file emptied", "", false, func(m *machine) { _ = os.Truncate(m.files()[0], 0) }, "not 32 bytes"},
		{"variable unset", keyOf(1), true, func(m *machine) { m.variable = "" }, "missing from TIDEBREAK_SECRET_KEY"},
		{"variable changed", keyOf(1), true, func(m *machine) { m.variable = keyOf(2) }, "not the one that seals"},
		{"variable set later", "", true, func(m *machine) { m.variable = keyOf(2) }, "first kept in the system's"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t, c.hasStore)
			m.variable = c.variable
			sealed := m.seal()
			c.lose(m)
			keys := len(m.keys) + len(m.files())
			b := m.start()
			_, err := b.Open(t.Context(), sealed, "test")
			wantError(t, err, c.want)
			_, err = b.Seal(t.Context(), []byte("more"), "test")
			wantError(t, err, c.want)
			if len(m.keys)+len(m.files()) != keys {
				t.Error("a new key was made")
			}
		})
	}
}

func TestAPromptThatNobodyAnswersTimesOutAndCanBeRetried(t *testing.T) {
	m := newMachine(t, true)
	sealed := m.seal()
	b, stuck := m.start(), &machine{locked: make(chan struct{})}
	defer close(stuck.locked)
	working := b.system
	b.system.keyring, b.system.timeout = stuck, time.Millisecond
	_, err := b.Open(t.Context(), sealed, "test")
	wantError(t, err, "did not answer in time")
	b.system = working
	m.mustOpen(b, sealed)
}

func TestTheVariableCarriesAKeyToAnotherMachine(t *testing.T) {
	m := newMachine(t, true)
	sealed := m.seal()
	for _, text := range m.keys {
		m.variable, m.hasStore = text+"\n", false
	}
	m.mustOpen(m.start(), sealed)
}

func TestNoFirstKeyIsRecordedOnAnError(t *testing.T) {
	m := newMachine(t, true)
	m.locked = make(chan struct{})
	close(m.locked)
	for want, spoil := range map[string]func(*Box){
		"Unlock it":              func(*Box) {},
		"not 32 bytes in base64": func(b *Box) { b.variable = "c2hvcnQ=" },
	} {
		b := m.start()
		spoil(b)
		_, err := b.Seal(t.Context(), []byte("x"), "test")
		wantError(t, err, want)
		_, err = b.Open(t.Context(), []byte("x"), "test")
		wantError(t, err, "no record of the key")
		if n, err := db.One(t.Context(), b.db, db.Column[int], `SELECT count(*) FROM sealing_key`); n != 0 || err != nil || len(m.files()) != 0 {
			t.Errorf("%s: %d rows, %v, files %v", want, n, err, m.files())
		}
	}
}

func TestARunningProcessFollowsAKeyThatAnotherGaveUp(t *testing.T) {
	m := newMachine(t, true)
	server := m.start()
	if _, err := server.Seal(t.Context(), []byte("old"), "test"); err != nil {
		t.Fatal(err)
	}
	clear(m.keys)
	if err := m.start().ForgetLostKey(t.Context()); err != nil {
		t.Fatal(err)
	}
	sealed, err := server.Seal(t.Context(), []byte("new"), "test")
	if err != nil {
		t.Fatal(err)
	}
	if opened, err := m.start().Open(t.Context(), sealed, "test"); string(opened) != "new" {
		t.Errorf("after a restart: %q, %v", opened, err)
	}
}
