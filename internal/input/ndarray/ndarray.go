// Package ndarray reads NumPy and IDX files, which it recognises by content.
package ndarray

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// The most bytes, and the longest first axis, that a gzipped file may claim without being measured first.
const trustedSize, trustedLength = 64 << 20, 1 << 20

// Array is a file whose header has been read.
type Array struct {
	*Header
	file *infile.File
}

// Open reads the header, and makes sure that its sizes are safe to allocate.
func Open(file *infile.File) (*Array, error) {
	content, err := file.Content()
	if err != nil {
		return nil, err
	}
	switch start, err := content.Peek(len(numpyMagic)); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, file.Explain(err)
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(string(start), "PK\x03\x04"):
		return nil, errors.New("it is a zip archive, such as .npz; unzip it and give a file from inside")
	}
	header, err := ReadHeader(content)
	if err != nil {
		return nil, err
	}
	a := &Array{header, file}
	return a, a.checkClaim()
}

// Is reports whether a regular file is meant as an array, even a damaged one.
func Is(path string) bool {
	file, err := infile.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = Open(file)
	return file.StoredSize() > 0 && !errors.Is(err, ErrFormat)
}

func (a *Array) checkClaim() error {
	size := a.Element.Size
	for _, length := range a.Shape {
		if length == 0 {
			return fmt.Errorf("the array is empty: its shape is %s", a.ShapeText())
		}
		if size > math.MaxInt/2/length {
			return fmt.Errorf("the header claims the shape %s, which no file can hold", a.ShapeText())
		}
		size *= length
	}
	if a.file.Gzipped() && size <= trustedSize && len(a.Shape) > 1 && a.Shape[0] <= trustedLength {
		return nil // a false claim is cheap and shows while reading; measuring would unpack twice
	}
	return a.CheckSize()
}

// CheckSize compares the length of the file with its header, which Open may leave to Each.
func (a *Array) CheckSize() error {
	expected := int64(a.Offset + a.Count()*a.Element.Size)
	found, err := a.file.Size()
	unit := "bytes"
	if a.file.Gzipped() {
		unit = "unpacked bytes"
	}
	switch {
	case found < expected && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)):
		return fmt.Errorf("truncated: expected %d %s for the shape %s, found %d", expected, unit, a.ShapeText(), found)
	case err == nil && found > expected:
		return fmt.Errorf("longer than its header says: expected %d %s for the shape %s, found %d",
			expected, unit, a.ShapeText(), found)
	}
	return err
}

// Count is the number of elements.
func (a *Array) Count() int {
	count := 1
	for _, length := range a.Shape {
		count *= length
	}
	return count
}

// ShapeText is the shape as Python prints it.
func (a *Array) ShapeText() string {
	return strings.NewReplacer("[", "(", " ", ", ", "]", ")").Replace(fmt.Sprint(a.Shape))
}

// Each passes the elements to visit in stored order, in numbered runs of the
// given length, which must divide their count. The bytes are valid during the call.
func (a *Array) Each(length int, visit func(run int, raw []byte) error) error {
	content, err := a.file.Content()
	if err != nil {
		return err
	}
	if _, err := content.Discard(a.Offset); err != nil {
		return a.file.Explain(err)
	}
	raw, err := infile.Allocate(length, a.Element.Size)
	if err != nil {
		return err
	}
	for run := range a.Count() / length {
		if _, err := io.ReadFull(content, raw); err != nil {
			return a.explainEnd(err)
		}
		if err := visit(run, raw); err != nil {
			return err
		}
	}
	// Reading past the last element also verifies a gzip checksum.
	if _, err := content.ReadByte(); !errors.Is(err, io.EOF) {
		return a.explainEnd(err)
	}
	return nil
}

func (a *Array) explainEnd(cause error) error {
	return cmp.Or(a.CheckSize(), a.file.Explain(cause))
}
