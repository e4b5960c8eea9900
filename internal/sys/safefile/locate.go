package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const maxLinks = 40 // as in Linux

// destination is where the bytes for a path go.
type destination struct {
	path   string // absolute, with links followed
	stream bool   // a device, pipe or open descriptor
}

func locate(path string) (destination, error) {
	if path == "" {
		return destination{}, errors.New("the name of the output file is empty")
	}
	target, err := followLinks(path)
	if err := cmp.Or(Clash(path), err); err != nil {
		return destination{}, err
	}
	info, err := os.Stat(target)
	if _, ok := ownDescriptor(target); ok {
		return destination{path: target, stream: true}, err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return destination{path: target}, nil
	case err != nil:
		return destination{}, err
	case info.IsDir():
		return destination{}, errors.New("it is a folder; give a file name")
	}
	// A rename would replace a write-protected file without asking.
	if err := unix.Access(target, unix.W_OK); errors.Is(err, fs.ErrPermission) {
		return destination{}, errors.New("no permission to change it")
	}
	return destination{path: target, stream: !info.Mode().IsRegular()}, nil
}

// followLinks is filepath.EvalSymlinks for a file that may not exist yet.
// It stops at an open descriptor, whose link leads to no usable name.
func followLinks(path string) (string, error) {
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := realFolder(folder)
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		if _, ok := ownDescriptor(path); ok {
			return path, nil
		}
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link, so this is the end
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + "/" + link // Join would cancel ".." against a link
		}
	}
	return "", syscall.ELOOP
}

func realFolder(folder string) (string, error) {
	absolute := folder
	if !filepath.IsAbs(folder) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		absolute = current + "/" + folder
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the folder %s does not exist", filepath.Clean(folder))
	case errors.Is(err, syscall.ENOTDIR):
		return "", fmt.Errorf("%s is not a folder", filepath.Clean(folder))
	}
	return resolved, err
}

// ownDescriptor recognises what /dev/stdout and /dev/fd/N resolve to.
func ownDescriptor(path string) (int, bool) {
	folder, name := filepath.Split(path)
	if folder != "/dev/fd/" && folder != fmt.Sprintf("/proc/%d/fd/", os.Getpid()) {
		return 0, false
	}
	descriptor, err := strconv.Atoi(name)
	return descriptor, err == nil
}

// Canonical gives all paths of a file one spelling: absolute, and with links followed where that is possible.
func Canonical(path string) string {
	if target, err := followLinks(path); err == nil {
		return target
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
