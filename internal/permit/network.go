package permit

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tidebreak/internal/problem"
)

// A Reach is how far a chat's commands may go, once one has been allowed the network.
type Reach string

// The reaches.
const (
	NoNetwork  Reach = "none"
	Registries Reach = "registries"
	Listed     Reach = "listed"
	Public     Reach = "public"
)

const maxHosts = 100

// A Network is a chat's policy for its commands' connections.
type Network struct {
	Reach Reach    `json:"reach" enum:"none,registries,listed,public"`
	Hosts []string `json:"hosts,omitempty" doc:"For listed: example.com, *.example.com or an address, each with an optional :port"`
}

// Normalized checks a policy that a user gave, and gives equal meanings equal spellings.
func (n Network) Normalized() (Network, error) {
	switch {
	case !slices.Contains([]Reach{NoNetwork, Registries, Listed, Public}, n.Reach):
		return n, problem.Invalid.Errorf("%q is not a network policy. Use none, registries, listed or public.", n.Reach)
	case n.Reach != Listed && len(n.Hosts) > 0:
		return n, problem.Invalid.Errorf("Hosts go only with the policy listed, not with %s.", n.Reach)
	case n.Reach == Listed && (len(n.Hosts) == 0 || len(n.Hosts) > maxHosts):
		return n, problem.Invalid.Errorf("List from 1 to %d hosts, such as api.example.com or *.example.com.", maxHosts)
	}
	var hosts []string
	for _, typed := range n.Hosts {
		host, ok := normalizeHost(typed)
		if !ok {
			return n, problem.Invalid.Errorf("%.200q is not a host. Write one as example.com, *.example.com or 10.0.0.5:8080, in ASCII and with no scheme or path.", typed)
		}
		hosts = append(hosts, host)
	}
	slices.Sort(hosts)
	return Network{n.Reach, slices.Compact(hosts)}, nil
}

// hostName takes no wildcard for a whole top-level domain.
const hostName = `^(\*\.[a-z0-9_-]+\.)?([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*$`

func normalizeHost(typed string) (string, bool) {
	name, port := splitPort(strings.ToLower(strings.TrimSpace(typed)))
	name = CanonicalHost(name)
	if _, err := netip.ParseAddr(name); err != nil && !regexp.MustCompile(hostName).MatchString(name) || len(name) > 253 {
		return "", false
	}
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	if port == "" {
		return name, true
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return name + ":" + strconv.FormatUint(number, 10), err == nil && number > 0
}

func splitPort(entry string) (name, port string) {
	name = entry
	if i := strings.LastIndexByte(entry, ':'); i >= 0 && (strings.Count(entry, ":") == 1 || strings.HasSuffix(entry[:i], "]")) {
		name, port = entry[:i], entry[i+1:]
	}
	return strings.Trim(name, "[]"), port
}

// CanonicalHost spells a name or an address as a policy does.
func CanonicalHost(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String()
	}
	return host
}

// Lists reports whether the policy's hosts take in a canonical host, and whether by its very name and not a wildcard.
func (n Network) Lists(host, port string) (listed, byName bool) {
	for _, entry := range n.Hosts {
		name, only := splitPort(entry)
		if only != "" && only != port {
			continue
		}
		if suffix, wild := strings.CutPrefix(name, "*"); wild {
			listed = listed || strings.HasSuffix(host, suffix)
		} else if name == host {
			return true, true
		}
	}
	return listed, false
}

// Equal reports whether two normalized policies are the same.
func (n Network) Equal(other Network) bool {
	return n.Reach == other.Reach && slices.Equal(n.Hosts, other.Hosts)
}

// Within returns a policy that allows nothing that either of two doesn't. Public doesn't
// take in a host that is listed by name, since that may be private.
func (n Network) Within(outer Network) Network {
	if n.Equal(outer) {
		return n
	}
	// Public reaches the same mirrors as Registries.
	if n.Reach == Public && outer.Reach == Registries || n.Reach == Registries && outer.Reach == Public {
		return Network{Reach: Registries}
	}
	if n.Reach == Public {
		n, outer = outer, n
	}
	shared := slices.DeleteFunc(slices.Clone(n.Hosts), func(host string) bool {
		return !slices.Contains(outer.Hosts, host) && (outer.Reach != Public || !strings.HasPrefix(host, "*"))
	})
	if len(shared) > 0 {
		return Network{Listed, shared}
	}
	return Network{Reach: NoNetwork}
}

// String describes the policy, for a card.
func (n Network) String() string {
	switch n.Reach {
	case Registries:
		return "package registries"
	case Listed:
		return strings.Join(n.Hosts, ", ")
	case Public:
		return "the public internet"
	}
	return "none"
}
