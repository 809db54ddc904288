// Package loopback tells this machine's own host names from all others.
package loopback

import (
	"net/netip"
	"strings"
)

// Is reports whether a host name or address can only mean this machine.
func Is(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
