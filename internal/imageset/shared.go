package imageset

import (
	"errors"
	"fmt"
	"io"
)

// This file is what the reader of tables shares with that of images.

// File is a file or a pipe, gzipped or not, that can be read many times.
type File struct{ *input }

// Open opens a file. Its errors do not name it; InFile does.
func Open(path string) (File, error) {
	in, err := openInput(path)
	return File{in}, err
}

// NewFile is Open for stored bytes.
func NewFile(stored io.ReaderAt, size int64) File { return File{newInput(stored, size)} }

// Close releases the file.
func (f File) Close() { f.close() }

// Content returns the unpacked content from its start.
func (f File) Content() (io.Reader, error) { return f.from(0) }

// StoredSize is the size before unpacking.
func (f File) StoredSize() int64 { return f.storedSize }

// Explain rewords an error from reading Content.
func (f File) Explain(err error) error { return f.explain(err) }

// Array is a NumPy or IDX file whose size agrees with its header.
type Array struct{ *array }

// Array reads the header, and returns nil if the file is of another kind.
func (f File) Array() (*Array, error) {
	a, err := readArrayHeader(f.input)
	if errors.Is(err, errNotArray) {
		return nil, nil
	}
	if err == nil {
		err = a.checkSize()
	}
	return &Array{a}, err
}

// Header returns the shape of the array in the file, or nil if there is none, and whether it holds bytes.
func (f File) Header() (shape []int, bytes bool) {
	if a, _ := readArrayHeader(f.input); a != nil { // a wrong size is for the reader to report
		return a.shape, a.element.kind == 'u' && a.element.size == 1
	}
	return nil, false
}

// Shape returns the length of each dimension.
func (a *Array) Shape() []int { return a.shape }

// Fortran reports whether the first index runs fastest.
func (a *Array) Fortran() bool { return a.fortran }

// Labels reads a vector of labels in canonical spelling.
func (a *Array) Labels() ([]string, error) { return arrayLabels(a.array) }

// CheckMatrix reports why the array is no matrix of numbers.
func (a *Array) CheckMatrix() error {
	switch {
	case a.element.isText():
		return errors.New("the array holds text; save a table with text as CSV")
	case len(a.shape) != 2:
		return fmt.Errorf("the shape is %s, but a table has two dimensions", a.shapeText())
	}
	return nil
}

// Numbers passes on the values of a matrix in stored order: row by row, or column by column if Fortran.
func (a *Array) Numbers(visit func(values []float64)) error {
	length := a.shape[1]
	if a.fortran {
		length = a.shape[0]
	}
	values := make([]float64, length)
	return a.each(length, func(_ int, raw []byte) error {
		for i := range values {
			values[i] = a.element.number(raw[i*a.element.size:])
		}
		visit(values)
		return nil
	})
}

// CanonicalLabel gives 1, +1, 1.0 and True one spelling.
func CanonicalLabel(label string) (string, error) { return canonicalLabel(label) }

// DistinctLabels returns numbers in numeric order, then names in byte order.
func DistinctLabels(labels []string) []string { return distinctLabels(labels) }

// ListLabels shows the first few labels in a message.
func ListLabels(labels []string) string { return listLabels(labels) }

// TwoClasses reduces labels to the negative and the positive class; an empty name is one left open.
// It returns the indices of the labels that belong to either, and which of those are positive.
func TwoClasses(labels []string, positive, negative string) (classes [2]string, kept []int, isPositive []bool, err error) {
	chosen, err := selectClasses(labels, positive, negative)
	return chosen.classes, chosen.kept, chosen.positive, err
}

// InFile puts the path before an error, if there is one.
func InFile(path string, err error) error { return inFile(path, err) }
