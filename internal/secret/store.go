package secret

import (
	"context"
	"errors"
	"fmt"
)

// A store keeps keys by their fingerprints.
type store interface {
	fmt.Stringer
	get(ctx context.Context, fingerprint string) (string, error) // or errMissing
	put(ctx context.Context, fingerprint, text string) error
	remove(ctx context.Context, fingerprint string) error
}

var errMissing = errors.New("no such key")

// The names under which the database records a store.
const (
	inVariable = "environment"
	inSystem   = "system"
	inFile     = "file"
)

// chooseStore names the store for a database's first key.
func (b *Box) chooseStore(ctx context.Context) (string, error) {
	if b.variable != "" {
		return inVariable, nil
	}
	switch exists, err := b.system.exists(ctx); {
	case err != nil:
		return "", err
	case exists:
		return inSystem, nil
	}
	return inFile, nil
}

// store lets the variable stand in for the recorded store, which is how a key
// moves to another machine.
func (b *Box) store(recorded string) store {
	if b.variable != "" {
		recorded = inVariable
	}
	return b.storeNamed(recorded)
}

func (b *Box) storeNamed(name string) store {
	switch name {
	case inSystem:
		return b.system
	case inFile:
		return fileStore(b.dataDir)
	}
	return variableStore(b.variable)
}

// A variableStore is the value of keyVariable. The user keeps it, so it is only read.
type variableStore string

func (variableStore) String() string                            { return keyVariable }
func (variableStore) put(context.Context, string, string) error { return nil }
func (variableStore) remove(context.Context, string) error      { return nil }

func (v variableStore) get(context.Context, string) (string, error) {
	if v == "" {
		return "", errMissing
	}
	return string(v), nil
}
