package smps

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files are the paths of a problem's three files.
type Files struct{ Core, Time, Stoch string }

var (
	coreEndings  = []string{".cor", ".core", ".mps"}
	timeEndings  = []string{".tim", ".time"}
	stochEndings = []string{".sto", ".stoch", ".stoc"}
)

// Complete looks beside the core file for those that are not named. Core may also lack its ending,
// or be the path of one of the others.
func (f Files) Complete() (Files, error) {
	stem, ending := splitEnding(f.Core)
	info, err := os.Stat(f.Core)
	switch {
	case err != nil:
		if core, missing := findByStem(f.Core, coreEndings); missing == nil {
			stem, f.Core, err = f.Core, core, nil
		}
	case info.IsDir():
		err = fmt.Errorf("%s is a folder: name the core file", f.Core)
	case slices.Contains(timeEndings, ending), slices.Contains(stochEndings, ending):
		f.Core, err = findByStem(stem, coreEndings)
	}
	if err != nil {
		return f, err
	}
	if f.Time == "" {
		if f.Time, err = findByStem(stem, timeEndings); err != nil {
			return f, fmt.Errorf("%w: name the time file with --time", err)
		}
	}
	if f.Stoch == "" {
		if f.Stoch, err = findByStem(stem, stochEndings); err != nil {
			return f, fmt.Errorf("%w: name the stoch file with --stoch", err)
		}
	}
	return f, nil
}

// splitEnding returns the ending in lower case, and without that of gzip.
func splitEnding(path string) (stem, ending string) {
	if ending = filepath.Ext(path); strings.EqualFold(ending, ".gz") {
		path = strings.TrimSuffix(path, ending)
	}
	ending = filepath.Ext(path)
	return strings.TrimSuffix(path, ending), strings.ToLower(ending)
}

// findByStem returns the one file that has the stem and one of the endings.
func findByStem(stem string, endings []string) (string, error) {
	folder, name := filepath.Split(stem)
	entries, err := os.ReadDir(filepath.Join(folder, "."))
	if err != nil {
		return "", err
	}
	var found []string
	for _, entry := range entries {
		if start, ending := splitEnding(entry.Name()); start == name && slices.Contains(endings, ending) {
			found = append(found, folder+entry.Name())
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("there is no %s%s", stem, strings.Join(endings, " or "))
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("there are both %s and %s", found[0], found[1])
}
