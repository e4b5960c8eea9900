package annotated

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

var rooted = regexp.MustCompile(`^([A-Za-z]:)?/`)

// finder turns the names in an annotation file into paths.
type finder struct {
	// images is the user's folder, which comes first.
	images string
	// folders are where the format keeps photos, likeliest first.
	folders []string
}

// finderFor looks in the given folders, relative to the file's, then beside it, then in the working directory.
func finderFor(file, images string, folders ...string) finder {
	f := finder{images: images}
	for _, folder := range append(folders, ".") {
		f.folders = append(f.folders, filepath.Join(filepath.Dir(file), folder))
	}
	f.folders = append(f.folders, ".")
	return f
}

// photo returns the photo of that name, with an error in it if there is none.
func (f finder) photo(name, place string) *photo {
	name = unquoted(name)
	for _, spelling := range slices.Compact([]string{name, norm.NFC.String(name), norm.NFD.String(name)}) {
		paths := f.candidates(spelling)
		if i := slices.IndexFunc(paths, isFile); i >= 0 {
			return &photo{path: paths[i], place: place, guess: f.ambiguity(name, paths[i], paths[i+1:])}
		}
	}
	if path := f.moved(name); path != "" {
		guess := fmt.Errorf("the folder of %s is gone, so %s is used", name, path)
		return &photo{path: path, place: place, guess: guess}
	}
	return &photo{path: name, place: place, err: notFound(name)}
}

// namesake returns the photo with that stem and the likely extension or a usual one, or nil.
func (f finder) namesake(stem, likely, place string) *photo {
	for _, suffix := range []string{likely, ".jpg", ".png", ".jpeg", ".JPG", ".PNG", ".JPEG", ".bmp"} {
		if p := f.photo(stem+suffix, place); p.err == nil && suffix != "" && extension(suffix) != ".xml" {
			return p
		}
	}
	return nil
}

// ambiguity is an error if a relative name leads to a second file, unless the user's folder settles it.
func (f finder) ambiguity(name, chosen string, others []string) error {
	if name = strings.ReplaceAll(name, `\`, "/"); rooted.MatchString(name) ||
		f.images != "" && slices.Contains(joinSuffixes(f.images, name), chosen) {
		return nil
	}
	for _, other := range slices.Compact(others) {
		if other != chosen && isFile(other) && safefile.Canonical(other) != safefile.Canonical(chosen) {
			return fmt.Errorf("%s could be %s or %s, and the first is used", name, chosen, absolute(other))
		}
	}
	return nil
}

// moved finds a photo without the first folders of its name, or returns "". A photo that is missing from a folder
// that still exists has not moved, and must not be taken for another of its name.
func (f finder) moved(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	hasFolder := func(path string) bool { return infile.IsFolder(filepath.Dir(path)) }
	if !strings.Contains(name, "/") || slices.ContainsFunc(f.candidates(name), hasFolder) {
		return ""
	}
	return firstFile(f.bySuffix(name)...)
}

// bySuffix joins each folder but the working directory with the ends of a name.
func (f finder) bySuffix(name string) (paths []string) {
	for _, folder := range f.folders[:len(f.folders)-1] {
		paths = append(paths, joinSuffixes(folder, name)...)
	}
	return paths
}

// notFound shows what cannot be seen in a name, as that is the likely cause.
func notFound(name string) error {
	switch {
	case !utf8.ValidString(name):
		return fmt.Errorf("%.300q: no such image; the name is not UTF-8, so save the file as that", name)
	case name != strings.TrimSpace(name) || len(name) > 300 ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("%.300q: no such image", name)
	}
	return fmt.Errorf("%s: no such image", name)
}

func (f finder) candidates(name string) (paths []string) {
	slashed := strings.ReplaceAll(name, `\`, "/")
	if f.images != "" {
		paths = joinSuffixes(f.images, slashed)
	}
	if rooted.MatchString(slashed) {
		// The set may have come from another machine, with its folders as they were.
		return append(append(paths, slashed), f.bySuffix(slashed)...)
	}
	for _, folder := range f.folders {
		paths = append(paths, filepath.Join(folder, slashed), filepath.Join(folder, name))
	}
	// "find neg > neg/bg.txt" names the files from the folder above the list.
	own := f.folders[len(f.folders)-2]
	if first, rest, _ := strings.Cut(filepath.Clean(slashed), "/"); first == filepath.Base(absolute(own)) {
		paths = append(paths, filepath.Join(own, rest))
	}
	return paths
}

// joinSuffixes joins folder with a/b/c, b/c and c.
func joinSuffixes(folder, name string) (paths []string) {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

func unquoted(name string) string {
	if len(name) > 1 && (name[0] == '"' || name[0] == '\'') && name[len(name)-1] == name[0] {
		return name[1 : len(name)-1]
	}
	return name
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// firstFile returns the first path that leads to a file, or "".
func firstFile(paths ...string) string {
	if i := slices.IndexFunc(paths, isFile); i >= 0 {
		return paths[i]
	}
	return ""
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func stemOf(path string) string { return withoutExtension(filepath.Base(path)) }

func filter(paths []string, keep func(path string) bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !keep(path) })
}

func withExtension(paths []string, extensions ...string) []string {
	return filter(paths, func(path string) bool { return slices.Contains(extensions, extension(path)) })
}
