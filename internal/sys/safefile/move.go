package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// Target is the file that Write would replace, with links followed. There is none for a device or a pipe.
func Target(path string) (string, bool) {
	dest, err := locate(path)
	return dest.path, err == nil && !dest.stream
}

// Move is Write for content that lies in the file source. Within one file system that file is
// renamed; otherwise it is copied, and stays.
func Move(source, path string) error {
	file, err := os.OpenFile(source, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if target, replaced := Target(path); replaced {
		if err := rename(file, target); !errors.Is(err, syscall.EXDEV) {
			return describe(path, err)
		}
	}
	return Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

func rename(file *os.File, path string) error {
	if old, err := os.Stat(path); err == nil {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}
