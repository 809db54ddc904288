package disk

import "golang.org/x/sys/windows"

// Free returns how many more bytes fit on the disk that holds dir.
func Free(dir string) (free uint64, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return free, err
}
