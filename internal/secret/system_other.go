//go:build !linux

package secret

import "runtime"

func systemStorePresent() (bool, error) {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows", nil
}
