package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// ErrNoParts is the error of Parts for a folder that is not meant as a Parquet table.
var ErrNoParts = errors.New("it is a folder, but not one of Parquet files")

// Part is a file in a folder of parts.
type Part struct {
	Path string
	// Keys has the name and the value of each folder called key=value that leads to the file.
	Keys [][2]string
}

var (
	partName = regexp.MustCompile(`(?i)\.(parquet|parq|pq)$`)
	digits   = regexp.MustCompile(`\d+`)
)

// Parts lists a folder's Parquet files in natural order, in which part-2 comes before part-10. It passes over names
// that start with a point or an underscore, and refuses anything else beside the parts, so that no rows are missed.
func Parts(folder string) ([]Part, error) {
	var w walker
	if err := w.walk(folder, nil); len(w.parts) == 0 {
		return nil, ErrNoParts
	} else if err != nil {
		return nil, err
	} else if w.stranger != "" {
		return nil, fmt.Errorf("%s is among the Parquet files, but is neither one of them nor a folder called "+
			"key=value; move it away", w.stranger)
	}
	return w.parts, nil
}

type walker struct {
	parts    []Part
	stranger string // the first thing that is no part
}

func (w *walker) walk(folder string, keys [][2]string) error {
	entries, err := os.ReadDir(folder)
	for _, name := range naturalOrder(entries) {
		path := filepath.Join(folder, name)
		key, value, isKey := strings.Cut(name, "=")
		sameKey := func(outer [2]string) bool { return outer[0] == key }
		switch {
		case name == "_delta_log":
			err = errors.New("it is a Delta table, whose files may hold deleted rows; export it as plain Parquet")
		case name[0] == '.' || name[0] == '_' && !isKey:
		case isKey && infile.IsFolder(path) && !slices.ContainsFunc(keys, sameKey):
			err = cmp.Or(err, w.walk(path, append(slices.Clip(keys), [2]string{key, value})))
		case partName.MatchString(name) && !infile.IsFolder(path), w.stranger == "" && startsWithMagic(path):
			w.parts = append(w.parts, Part{path, keys})
		default:
			w.stranger = cmp.Or(w.stranger, path)
		}
	}
	return err
}

func naturalOrder(entries []os.DirEntry) []string {
	names, padded := make([]string, len(entries)), make(map[string]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		padded[names[i]] = digits.ReplaceAllStringFunc(names[i], func(number string) string {
			return strings.Repeat("0", max(0, 20-len(number))) + number
		})
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(padded[a], padded[b]) })
	return names
}

func startsWithMagic(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := infile.Peek(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := file.Head(64) // What cannot be read is no part.
	return HasMagic(start)
}

// keyText undoes the escapes in the name of a folder.
func keyText(escaped string) string {
	if escaped == "__HIVE_DEFAULT_PARTITION__" {
		return ""
	}
	if text, err := url.PathUnescape(escaped); err == nil {
		return text
	}
	return escaped
}
