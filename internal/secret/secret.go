// Package secret seals the secrets that are stored in the database, with
// AES-GCM under one key that is kept outside it.
//
// A database gets its key when the first secret is sealed, and keeps it until the user
// gives it up for lost: if that key can't be had, the answer is an error and never a new key.
package secret

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"os"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// A Box seals and opens the secrets of one database. It is safe for concurrent use.
type Box struct {
	db       *db.DB
	dataDir  string
	variable string // the value of keyVariable
	system   systemStore

	turn        chan struct{} // holds a token while aead is read or made
	aead        cipher.AEAD
	fingerprint string // of its key
}

// New returns the box of a database. It looks for the key only when one is needed.
func New(database *db.DB, dataDir string) *Box {
	return &Box{
		db:       database,
		dataDir:  dataDir,
		variable: os.Getenv(keyVariable),
		system:   newSystemStore(),
		turn:     make(chan struct{}, 1),
	}
}

// Seal encrypts a secret. It opens only for the same purpose, so it is useless
// if copied to another row. Seal may write, so call it outside a transaction.
func (b *Box) Seal(ctx context.Context, plaintext []byte, purpose string) ([]byte, error) {
	aead, err := b.cipher(ctx, b.loadOrMakeKey)
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, plaintext, []byte(purpose)), nil
}

// Open decrypts what Seal returned.
func (b *Box) Open(ctx context.Context, sealed []byte, purpose string) ([]byte, error) {
	aead, err := b.cipher(ctx, b.loadKey)
	if err != nil {
		return nil, err
	}
	plaintext, err := aead.Open(nil, nil, sealed, []byte(purpose))
	if err != nil {
		return nil, problem.Unavailable.Errorf("A stored secret is damaged, or was stored for something else. Enter it again.")
	}
	return plaintext, nil
}

// cipher remembers only success, so that unlocking the store needs no restart.
func (b *Box) cipher(ctx context.Context, find func(context.Context) (key, error)) (cipher.AEAD, error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Another process may have given the key up, and made another.
	if now, err := b.record(ctx); err == nil && now.fingerprint == b.fingerprint {
		return b.aead, nil
	}
	k, err := find(ctx)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(k)
	if err != nil {
		return nil, err
	}
	if b.aead, err = cipher.NewGCMWithRandomNonce(block); err == nil {
		b.fingerprint = k.fingerprint()
	}
	return b.aead, err
}
