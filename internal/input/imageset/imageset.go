// Package imageset reads equally sized grey images and their two classes from
// NumPy files, IDX files, .vec files and folders. docs/input.md describes the formats.
package imageset

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"unicode/utf8"

	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/input/vec"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

const maxWindowSide = 1 << 14

// Source says where examples come from: Data, with or without Labels, or Pos and Neg.
type Source struct {
	Data   string // a NumPy, IDX or .vec file, a folder of images, or one image
	Labels string // a NumPy, IDX or text file

	// Pos and Neg are folders or .vec files of positive and negative images. Their classes
	// are called "1" and "0", unless Positive and Negative give other names.
	Pos, Neg string

	// Positive and Negative choose classes by label. Negative may be "rest".
	// They have no effect on data without labels.
	Positive, Negative string

	// Width and Height are the size to bring images to; zero keeps theirs.
	Width, Height int

	// IgnoreLabels loads every image of Data, even from class subfolders,
	// and leaves the set unlabelled.
	IgnoreLabels bool

	// Memory, unless it is 0, is the most that decoding one image file may take.
	Memory int64
}

// Set holds examples in the order of their file, or sorted by path.
type Set struct {
	Width, Height int
	Pixels        []uint8   // image by image, row by row
	IDs           []string  // index in the file from 0, or file path
	Positive      []bool    // nil when unlabelled
	Classes       [2]string // negative, positive
	Dropped       int       // examples left out for being of neither class
	Warnings      []string  // about input that was read all the same
}

// Len returns the number of examples.
func (s *Set) Len() int { return len(s.IDs) }

// Image returns the pixels of example i, without copying them.
func (s *Set) Image(i int) []uint8 {
	area := s.Width * s.Height
	return s.Pixels[i*area : (i+1)*area]
}

func (s *Set) size() image.Point { return image.Pt(s.Width, s.Height) }

// Load reads the examples of src. The set is never empty, but may hold one class only.
func Load(src Source) (*Set, error) {
	if err := src.validate(); err != nil {
		return nil, err
	}
	if vec.Is(src.Pos) || vec.Is(src.Neg) {
		return loadPairWithVec(src)
	}
	if src.Pos != "" {
		return loadFolderPair(src)
	}
	if src.IgnoreLabels {
		src.Labels = ""
	}
	if info, err := os.Stat(src.Data); err == nil && info.IsDir() {
		return loadFolder(src)
	}
	if vec.Is(src.Data) && !ndarray.Is(src.Data) {
		return loadVec(src)
	}
	file, err := infile.Open(src.Data)
	if err != nil {
		return nil, infile.Error(src.Data, err)
	}
	defer file.Close()
	images, err := ndarray.Open(file)
	switch {
	case errors.Is(err, ndarray.ErrFormat):
		return loadSingleImage(src, file)
	case err != nil:
		return nil, infile.Error(src.Data, err)
	}
	return loadArray(src, images)
}

func (src Source) pairClasses() [2]string {
	return [2]string{cmp.Or(src.Negative, "0"), cmp.Or(src.Positive, "1")}
}

func (src Source) validate() error {
	folders := src.Pos != "" || src.Neg != ""
	switch {
	case folders && (src.Data != "" || src.Labels != ""):
		return errors.New("give either --pos and --neg, or --data and --labels, not both")
	case folders && (src.Pos == "" || src.Neg == ""):
		return errors.New("--pos and --neg go together: give both folders")
	case folders && (src.Positive == "") != (src.Negative == ""):
		return errors.New("to name the classes of --pos and --neg, give both --positive and --negative")
	case !folders && src.Data == "":
		return errors.New("no images: give --data, or --pos and --neg")
	case !utf8.ValidString(src.Positive) || !utf8.ValidString(src.Negative):
		return errors.New("the class names of --positive and --negative must be UTF-8")
	case src.Positive != "" && src.Positive == src.Negative:
		return fmt.Errorf("--positive and --negative both name the class %q", src.Positive)
	case src.window() != image.Point{} &&
		(min(src.Width, src.Height) < 1 || max(src.Width, src.Height) > maxWindowSide):
		return fmt.Errorf("the window is %dx%d, but each side must be from 1 to %d",
			src.Width, src.Height, maxWindowSide)
	}
	return nil
}

func (src Source) window() image.Point { return image.Pt(src.Width, src.Height) }

// selectByLabelFile applies src.Labels, if any, to count examples.
func (src Source) selectByLabelFile(count int) (labelset.Selection, error) {
	if src.Labels == "" {
		return labelset.All(count), nil
	}
	labels, err := readLabels(src.Labels, count)
	if err != nil {
		return labelset.Selection{}, infile.Error(src.Labels, err)
	}
	if len(labels) != count {
		return labelset.Selection{}, fmt.Errorf("%s has %s, but %s has %s",
			src.Labels, plural.Count(len(labels), "label"), src.Data, plural.Count(count, "image"))
	}
	chosen, err := labelset.TwoClasses(labels, src.Positive, src.Negative)
	return chosen, infile.Error(src.Labels, err)
}

// newSet returns a set for the chosen examples that lacks only their pixels.
func newSet(chosen labelset.Selection, size image.Point, id func(index int) string) *Set {
	set := &Set{
		Width: size.X, Height: size.Y,
		IDs:      make([]string, len(chosen.Kept)),
		Positive: chosen.Positive, Classes: chosen.Classes, Dropped: chosen.Dropped,
	}
	for i, index := range chosen.Kept {
		set.IDs[i] = id(index)
	}
	return set
}

// allocate returns room for the given number of values of each example.
func (s *Set) allocate(values int) ([]uint8, error) {
	room, err := infile.Allocate(s.Len(), values)
	if err != nil {
		return nil, fmt.Errorf("%w; use fewer images or a smaller --window", err)
	}
	return room, nil
}
