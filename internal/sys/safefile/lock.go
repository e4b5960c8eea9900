package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Lock claims a path, which need not exist, until unlock is called or the process dies. It fails only if another
// holds the claim: where no lock can be had, as on many clusters' file systems, it succeeds without one.
func Lock(path string) (unlock func(), free bool) {
	folder, name := filepath.Split(Canonical(path))
	path = folder + "." + name + ".gridboost-lock"
	for range 10 {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR|syscall.O_NOFOLLOW, 0o666)
		if err != nil {
			break
		}
		if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
			_ = file.Close() // Nothing was written.
			return func() {}, false
		}
		// The last holder may have removed the file since it was opened here, and then its lock is worth nothing.
		locked, errLocked := file.Stat()
		named, errNamed := os.Stat(path)
		if errLocked == nil && errNamed == nil && os.SameFile(locked, named) {
			return func() { _, _ = os.Remove(path), file.Close() }, true // A file that stays does no harm.
		}
		_ = file.Close()
	}
	return func() {}, true
}
