package secret

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

const (
	keyVariable = "TIDEBREAK_SECRET_KEY"
	keySize     = 32
)

type key []byte

func (k key) text() string { return base64.StdEncoding.EncodeToString(k) }

func (k key) fingerprint() string {
	sum := sha256.Sum256(k)
	return hex.EncodeToString(sum[:8])
}

// parseKey takes base64 with or without its padding. from names the text's source.
func parseKey(text, from string) (key, error) {
	k, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(text), "="))
	if err != nil || len(k) != keySize {
		return nil, problem.Invalid.Errorf("The key in %s is not %d bytes in base64, such as `openssl rand -base64 32` prints.", from, keySize)
	}
	return k, nil
}

// A record is what the database knows of its key.
type record struct{ fingerprint, store string }

var errNoKey = problem.Unavailable.Errorf("This database has no record of the key that sealed its secrets. Enter the secret again.")

var errLost = errors.New("If it is lost for good, run `tidebreak doctor --forget-key`, and enter your keys and tokens again.")

// ForgetLostKey lets the next secret make a new key. It refuses while the key can be had, or may be once a store is unlocked.
func (b *Box) ForgetLostKey(ctx context.Context) error {
	switch _, err := b.loadKey(ctx); {
	case err == nil, errors.Is(err, errNoKey):
		return problem.Conflict.Errorf("No key is lost, so nothing was changed.")
	case !errors.Is(err, errLost):
		return err
	}
	_, err := b.db.Exec(ctx, `DELETE FROM sealing_key`)
	return err
}

func (b *Box) record(ctx context.Context) (record, error) {
	r, err := db.One(ctx, b.db, func(scan db.Scan) (r record, err error) {
		err = scan(&r.fingerprint, &r.store)
		return r, err
	}, `SELECT fingerprint, store FROM sealing_key`)
	if errors.Is(err, sql.ErrNoRows) {
		return r, errNoKey
	}
	return r, err
}

// Check says, in words for the user, where the key is kept or else will be. It fetches
// the key afresh or, before there is one, tries the store. It makes no key.
func (b *Box) Check(ctx context.Context) (string, error) {
	if _, err := b.loadKey(ctx); err == nil {
		r, err := b.record(ctx)
		return b.store(r.store).String(), err
	} else if !errors.Is(err, errNoKey) {
		return "", err
	}
	name, err := b.chooseStore(ctx)
	if err != nil {
		return "", err
	}
	to := b.storeNamed(name)
	text, err := to.get(ctx, "none")
	if err == nil {
		_, err = parseKey(text, to.String())
	} else if errors.Is(err, errMissing) {
		err = nil
	}
	return to.String(), err
}

func (b *Box) loadKey(ctx context.Context) (key, error) {
	r, err := b.record(ctx)
	if err != nil {
		return nil, err
	}
	from := b.store(r.store)
	text, err := from.get(ctx, r.fingerprint)
	if errors.Is(err, errMissing) {
		return nil, problem.Unavailable.Errorf(
			"The key that seals your stored secrets (fingerprint %s) is missing from %s. Put it back, or set %s to it. %w",
			r.fingerprint, from, keyVariable, errLost)
	}
	if err != nil {
		return nil, err
	}
	k, err := parseKey(text, from.String())
	if err != nil {
		return nil, err
	}
	if k.fingerprint() != r.fingerprint {
		return nil, problem.Unavailable.Errorf(
			"The key in %s (fingerprint %s) is not the one that seals your stored secrets (%s, first kept in %s). Use that one. %w",
			from, k.fingerprint(), r.fingerprint, b.storeNamed(r.store), errLost)
	}
	return k, nil
}

func (b *Box) loadOrMakeKey(ctx context.Context) (key, error) {
	if k, err := b.loadKey(ctx); !errors.Is(err, errNoKey) {
		return k, err
	}
	if err := b.offerKey(ctx); err != nil {
		return nil, err
	}
	return b.loadKey(ctx)
}

// offerKey gives the database a key, unless another process does so first. No
// lock is needed: each keeps its key under its own fingerprint before naming it
// in the table's one row, so the key that wins is always there to be read.
func (b *Box) offerKey(ctx context.Context) error {
	name, err := b.chooseStore(ctx)
	if err != nil {
		return err
	}
	k := make(key, keySize)
	rand.Read(k)
	if name == inVariable {
		if k, err = parseKey(b.variable, keyVariable); err != nil {
			return err
		}
	}
	to := b.storeNamed(name)
	if err := to.put(ctx, k.fingerprint(), k.text()); err != nil {
		return err
	}
	added, err := b.db.Exec(ctx, `INSERT INTO sealing_key (id, fingerprint, store) VALUES (1, $1, $2) ON CONFLICT DO NOTHING`, k.fingerprint(), name)
	if err == nil && added == 0 {
		_ = to.remove(ctx, k.fingerprint()) // It has sealed nothing, so it is harmless if it stays.
	}
	return err
}
