package secret

import (
	"slices"

	"github.com/godbus/dbus/v5"
)

// systemStorePresent reports whether a session bus is running and offers the
// Secret Service. It launches neither.
func systemStorePresent() (bool, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return false, nil // Servers and containers have no session bus.
	}
	defer bus.Close() //nolint:errcheck // It was only read.
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return false, nil // It is another user's, as under sudo.
	}
	for _, method := range []string{"ListNames", "ListActivatableNames"} {
		var names []string
		if err := bus.BusObject().Call("org.freedesktop.DBus."+method, 0).Store(&names); err != nil {
			return false, err
		}
		if slices.Contains(names, "org.freedesktop.secrets") {
			return true, nil
		}
	}
	return false, nil
}
