package queries

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

const maxListBytes = 256 << 20

// Glob returns the file of that name if there is one, or else those that match, in the order of their bytes.
func Glob(pattern string) ([]string, error) {
	_, err := os.Lstat(pattern)
	if err == nil {
		return []string{pattern}, nil
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return nil, fileError(pattern, err)
	}
	paths, err := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^"))
	if err != nil {
		return nil, fileError(pattern, err)
	}
	if paths = slices.DeleteFunc(paths, func(path string) bool { return hidden(path, pattern) }); len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s", quote(pattern))
	}
	slices.Sort(paths)
	return paths, nil
}

// hidden reports whether a wildcard has matched a leading dot, which it would not in a shell.
func hidden(path, pattern string) bool {
	names, wanted := strings.Split(filepath.Clean(path), "/"), strings.Split(filepath.Clean(pattern), "/")
	for i := range min(len(names), len(wanted)) {
		if strings.HasPrefix(names[i], ".") && !strings.HasPrefix(wanted[i], ".") {
			return true
		}
	}
	return false
}

// ReadList reads one entry a line, or entries that each end in NUL, as find -print0 writes them.
func ReadList(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxListBytes+1))
	tooLong := len(content) > maxListBytes
	content = infile.Decode(content)
	var entries []string
	switch {
	case err != nil:
		return nil, fileError(path, err)
	case tooLong:
		return nil, fmt.Errorf("%s is too long for a list: the limit is 256 MiB", quote(path))
	case compressed(content):
		return nil, fmt.Errorf("%s is compressed: unpack it first", quote(path))
	case !bytes.ContainsRune(content, 0):
		entries = strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
		entries = slices.DeleteFunc(entries, func(line string) bool { return strings.TrimSpace(line) == "" })
	default:
		entries = strings.Split(strings.TrimSuffix(string(content), "\x00"), "\x00")
		// UTF-16 without a byte order mark looks like names of one letter.
		singleLetters := len(entries) > 1 && len(content) == 2*len(entries)
		if content[len(content)-1] != 0 || slices.Contains(entries, "") || singleLetters {
			const format = "%s is neither lines of text nor entries that end in NUL: save it as UTF-8"
			return nil, fmt.Errorf(format, quote(path))
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s lists nothing", quote(path))
	}
	return entries, nil
}

// compressed recognises gzip, xz, zstd and bzip2.
func compressed(head []byte) bool {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	return starts("\x1f\x8b\x08") || starts("\xfd7zXZ\x00") || starts("\x28\xb5\x2f\xfd") || starts("BZh91AY&SY")
}

// asOperand keeps a file's name from being taken for an option.
func asOperand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

var number = regexp.MustCompile(`\d+`)

// byNumber puts part2 before part10.
func byNumber(a, b string) int {
	pad := func(digits string) string { return fmt.Sprintf("%020s", digits) }
	x, y := number.ReplaceAllStringFunc(a, pad), number.ReplaceAllStringFunc(b, pad)
	return cmp.Or(strings.Compare(x, y), strings.Compare(a, b))
}

func fileError(path string, err error) error { return infile.Error(quote(path), err) }
