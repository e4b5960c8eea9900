package infile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// List returns the files in and below folder that are not hidden, sorted by name at each level.
// Its errors name the folder.
func List(folder string) ([]string, error) { return walk(folder, nil) }

// walk follows symbolic links, which filepath.WalkDir does not, except those that lead back up.
func walk(folder string, ancestors []fs.FileInfo) ([]string, error) {
	info, err := os.Stat(folder)
	if err != nil {
		return nil, Error(folder, err)
	}
	if slices.ContainsFunc(ancestors, func(above fs.FileInfo) bool { return os.SameFile(above, info) }) {
		return nil, nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, Error(folder, err)
	}
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX" {
			continue
		}
		path, mode := filepath.Join(folder, entry.Name()), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			mode = 0 // a broken link counts as a file, and is reported if named like an image
			if target, err := os.Stat(path); err == nil {
				mode = target.Mode()
			}
		}
		if mode.IsDir() {
			below, err := walk(path, append(ancestors, info))
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		} else if mode.IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
