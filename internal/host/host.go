// Package host decides who may use the machine that Tidebreak runs on: its programs,
// folders and environment, and the private networks that it can reach. Each feature
// asks when it uses one of them, so a right that is taken away is gone at once.
package host

import (
	"context"
	"net/netip"
	"net/url"

	"tidebreak/internal/egress"
	"tidebreak/internal/problem"
)

// A Keeper reports whether an owner may use the machine. The nil one, of a person's own machine, lets everyone.
type Keeper func(ctx context.Context, owner string) (bool, error)

// Allows reports whether an owner may use the machine.
func (k Keeper) Allows(ctx context.Context, owner string) (bool, error) {
	if k == nil {
		return true, nil
	}
	return k(ctx, owner)
}

// Check refuses an owner who may not. What they wanted completes "only admins may".
func (k Keeper) Check(ctx context.Context, owner, wanted string) error {
	if allowed, err := k.Allows(ctx, owner); allowed || err != nil {
		return err
	}
	return Refusal(wanted)
}

// Refusal is the error of [Keeper.Check].
func Refusal(wanted string) error {
	return problem.Forbidden.Errorf("On this server, only admins may %s. Do without it, or ask an admin.", wanted)
}

// Network returns n as an owner may use it: unless they are allowed more, it reaches only public addresses.
func (k Keeper) Network(owner string, n egress.Network) egress.Network {
	if k != nil {
		n.Limit = func(ctx context.Context, host, port string, ips []netip.Addr) error {
			refusal := PublicOnly(ctx, host, port, ips)
			if refusal == nil {
				return nil
			}
			if allowed, err := k(ctx, owner); allowed || err != nil {
				return err
			}
			return refusal
		}
	}
	return n
}

// PublicOnly is the limit of whoever may not use the machine.
func PublicOnly(_ context.Context, host, _ string, ips []netip.Addr) error {
	if egress.IsPublic(host, ips) {
		return nil
	}
	return problem.Forbidden.Errorf("%s is on the server or a private network, which only admins may reach", host)
}

// CheckURL refuses, as it is saved, an address whose text alone shows that [Keeper.Network] would refuse it.
func (k Keeper) CheckURL(ctx context.Context, owner, address string) error {
	if u, _ := url.Parse(address); u == nil || u.Hostname() == "" || egress.IsPublic(u.Hostname(), nil) {
		return nil
	}
	return k.Check(ctx, owner, "use an address on the server or a private network")
}
