package annotated

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// sniffedBytes is how much of a file is searched for signs of labels.
const sniffedBytes = 1 << 18

var (
	labelName = regexp.MustCompile(`(?i)label|annot|box|truth|(^|[^a-z])(gt|anns?)([^a-z]|$)`)
	// boxKey matches the keys, tags and columns under which annotation tools store boxes and outlines.
	boxKey = regexp.MustCompile(`(?is)bbox|bndbox|bounding|polygon|shape_attributes|` +
		`\b(box(es|2d)?|rect(s|angle)?|points|coordinates|vertices|x_?(min|tl|1|center))\b|` +
		`\bx\b.{1,80}\by\b|\bleft\b.{1,80}\btop\b|\btop\b.{1,80}\bleft\b|\[(\s*[\d.]+\s*,){3}\s*[\d.]+\s*[,\]]`)
	// wholeImage matches a line of an info.dat that lists crops.
	wholeImage = regexp.MustCompile(`\s1\s+0\s+0\s+\d+\s+\d+$`)
	// dataExtensions are of files that may hold labels, though nothing in them shows it.
	dataExtensions = strings.Fields(".json .jsonl .ndjson .xml .csv .tsv " +
		".mat .xlsx .xls .parquet .pkl .h5 .tfrecord .record")
)

// imageNames holds the last word of each image's name, with and without its extension. Tools put folders,
// addresses and hashes before a name.
type imageNames map[string]bool

func namesOf(photos []*photo) imageNames {
	names := imageNames{}
	for _, p := range photos {
		if words := wordsOf(filepath.Base(p.path)); len(words) > 0 {
			last := words[len(words)-1]
			names[last], names[withoutExtension(last)] = true, true
		}
	}
	return names
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_'
	})
}

// concern reports whether a file is named after one of the images, or names one.
func (names imageNames) concern(path, text string) bool {
	return slices.ContainsFunc(wordsOf(stemOf(path)), func(word string) bool { return names[word] }) ||
		slices.ContainsFunc(wordsOf(text), func(word string) bool {
			return names[word] && strings.ContainsFunc(word, unicode.IsLetter)
		})
}

// startOf returns the first text of a file, or "" if it is not text or cannot be read.
func startOf(path string) string {
	file, err := infile.Peek(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, err := file.Text()
	if err != nil {
		return ""
	}
	start, _ := io.ReadAll(io.LimitReader(text, sniffedBytes)) // a damaged file is judged by what it has
	if slices.Contains(start, 0) {
		return ""
	}
	return string(start)
}

// holdsBoxes judges JSON, XML and YAML by their keys, a table by its header, and other text by its numbers.
func holdsBoxes(path, text string) bool {
	lines := splitLines(text)
	if len(lines) == 0 || strings.Contains(text, "<opencv_storage") {
		return false
	}
	if strings.ContainsAny(lines[0].Text[:1], "<{[") || slices.Contains([]string{".yaml", ".yml"}, extension(path)) {
		return boxKey.MatchString(text)
	}
	if header := lines[0].Text; isCSV(header) && countCoordinates(header) == 0 {
		return boxKey.MatchString(header)
	}
	return slices.ContainsFunc(lines, func(l delimited.Line) bool {
		return countCoordinates(l.Text) >= 4 && !wholeImage.MatchString(l.Text)
	})
}

// countCoordinates counts the numbers in a line, unless they are all flags such as 0, 1 and -1.
func countCoordinates(line string) (count int) {
	onlyFlags := true
	separates := func(r rune) bool { return strings.ContainsRune(" \t,;|()[]\"", r) }
	for field := range strings.FieldsFuncSeq(line, separates) {
		if value, err := parseCoordinate(field); err == nil {
			count, onlyFlags = count+1, onlyFlags && (value == 0 || value == 1 || value == -1)
		}
	}
	if onlyFlags {
		return 0
	}
	return count
}

// checkCropFolder refuses to take images whole if a file among them seems to hold their boxes.
func (r *reader) checkCropFolder(folder string, files []string, crops []*photo) error {
	names, doubtful := namesOf(crops), ""
	for _, path := range otherFiles(files, crops) {
		text, labelled := startOf(path), labelName.MatchString(strings.TrimPrefix(path, filepath.Clean(folder)))
		switch boxes := holdsBoxes(path, text); {
		case boxes && (labelled || names.concern(path, text)):
			return fmt.Errorf("%s looks like boxes for the images in %s, in a form that gridboost does not read; "+
				"convert it to %s, or move it away if the images are crops", path, folder, Formats)
		case boxes || labelled || slices.Contains(dataExtensions, extension(path)):
			doubtful = cmp.Or(doubtful, path)
		}
	}
	if doubtful == "" {
		r.warnOfLabelsNear(crops, filesAround(folder))
	} else {
		r.warn(Doubtful, fmt.Errorf("%s is not COCO or another known form of boxes, "+
			"so each image in %s is taken whole, as a crop", doubtful, folder))
	}
	return nil
}

func (r *reader) warnOfLabelsNear(crops []*photo, files []string) {
	if path := r.firstUnreadLabels(files, crops); path != "" {
		r.warn(Doubtful, fmt.Errorf("%s looks like boxes for the images, but each is taken whole, as a crop; "+
			"to use the boxes, give the annotations as --pos", path))
	}
}

// firstUnreadLabels returns a file that was not read, and seems to hold boxes for the photos, or "".
func (log *problemLog) firstUnreadLabels(files []string, photos []*photo) string {
	names, read := namesOf(photos), map[string]bool{}
	for _, path := range log.Files {
		read[absolute(path)] = true
	}
	for _, path := range otherFiles(files, photos) {
		if read[absolute(path)] {
			continue
		}
		if text := startOf(path); names.concern(path, text) && holdsBoxes(path, text) {
			return path
		}
	}
	return ""
}

// otherFiles leaves out the images.
func otherFiles(files []string, photos []*photo) []string {
	images := map[string]bool{}
	for _, p := range photos {
		images[p.path] = true
	}
	return filter(files, func(path string) bool { return !images[path] && !gray.HasImageExtension(path) })
}

// filesAround lists where the labels of a folder of images are kept, if not in it: in the folder above, or for
// one such as images/train in the two above.
func filesAround(folder string) []string {
	above := filepath.Join(folder, "..")
	files := labelFilesIn(above)
	if name := filepath.Base(absolute(above)); name == "images" || name == "JPEGImages" {
		files = append(files, labelFilesIn(filepath.Join(above, ".."))...)
	}
	return files
}

// labelFilesIn lists the files of a folder that may be labels, and those in its subfolders that are named for labels.
func labelFilesIn(folder string) (files []string) {
	entries, _ := os.ReadDir(folder) // the folder is no input, so it need not be readable
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); isFile(path) {
			files = append(files, path)
		} else if labelName.MatchString(entry.Name()) {
			below, _ := infile.List(path) // nor need this one
			files = append(files, below...)
		}
	}
	return withExtension(files, slices.Concat(dataExtensions, listExtensions)...)
}
