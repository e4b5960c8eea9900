// Package safefile writes files so that a crash leaves either the old content
// or the new, never a mixture.
package safefile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Check reports why Write would fail on path, so that a mistake shows before
// long work instead of after it. It leaves nothing behind.
func Check(path string) error {
	return describe(path, check(path))
}

// Write replaces the file at path with what write produces, or leaves it as it
// was if anything fails. A symbolic link is followed, and an existing file
// keeps its permissions. Devices and pipes are written to, not replaced.
func Write(path string, write func(io.Writer) error) error {
	dest, err := locate(path)
	switch {
	case err != nil:
	case dest.stream:
		err = writeStream(dest, write)
	default:
		err = replace(dest.path, write)
	}
	return describe(path, err)
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Same reports whether a and b name one file, which need not exist yet.
// An empty path names none.
func Same(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return Canonical(a) == Canonical(b)
}

func check(path string) error {
	dest, err := locate(path)
	if err != nil || dest.stream {
		// Opening a pipe to try it would wait for its reader, then end its input.
		return err
	}
	file, err := createBeside(dest.path)
	if err != nil {
		return err
	}
	return file.Cleanup()
}

func createBeside(path string) (*renameio.PendingFile, error) {
	folder := filepath.Dir(path)
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(folder), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("no permission to create files in the folder %s", folder)
	}
	return file, err
}

func replace(path string, write func(io.Writer) error) error {
	file, err := createBeside(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := writeBuffered(file, write); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// syncFolder makes a rename durable, where the folder and its file system allow it.
func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err == nil {
		err = errors.Join(folder.Sync(), folder.Close())
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func writeStream(dest destination, write func(io.Writer) error) error {
	file, err := openStream(dest)
	if err != nil {
		return err
	}
	return cmp.Or(writeBuffered(file, write), file.Close())
}

func openStream(dest destination) (*os.File, error) {
	descriptor, ok := ownDescriptor(dest.path)
	if !ok {
		return os.OpenFile(dest.path, os.O_WRONLY, 0)
	}
	// Opening it again would lose our place in a file that the shell redirected to.
	duplicate, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(duplicate), dest.path), nil
}

func writeBuffered(w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriter(w)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// describe names the path that the user gave instead of the temporary one.
func describe(path string, err error) error {
	if err == nil || path == "" || errors.Is(err, ErrReplacesInput) {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
