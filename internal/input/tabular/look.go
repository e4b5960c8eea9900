package tabular

import (
	"bytes"
	"errors"
	"math"
	"os"
	"regexp"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/input/parquet"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// Look is what the start of a file suggests.
type Look int

const (
	// Unknown is a pipe, which looking would use up, or a file or a folder of parts that cannot be read.
	Unknown Look = iota
	// NoTable is a folder without Parquet files, an image, or an array that is no matrix.
	NoTable
	// FlatImages is a matrix of bytes whose rows could be square images.
	FlatImages
	// Matrix is any other array of two dimensions.
	Matrix
	// Text is text, a workbook or Parquet.
	Text
)

var (
	netpbmStart  = regexp.MustCompile(`^P[1-7]\s+[#\dW]`)
	tableName    = regexp.MustCompile(`(?i)\.(csv|tsv|xlsx|svm|libsvm|arff|gct|parquet)(\.gz)?$`)
	workbookPart = regexp.MustCompile(`Content_Types|_rels/|docProps/|xl/`)
)

// LookAt tells tables from images.
func LookAt(path string) Look {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return lookInFolder(path)
	} else if err != nil && tableName.MatchString(path) { // so that the table reader says what is wrong
		return Text
	} else if err != nil || !info.Mode().IsRegular() {
		return Unknown
	}
	file, err := infile.Open(path)
	if err != nil {
		return Unknown
	}
	defer file.Close()
	start, err := file.Head(sniffedBytes)
	matrix := matrixIn(file)
	switch {
	case err != nil || len(start) == 0:
		return Unknown
	case matrix != nil && matrix.Element.IsByte() && math.Mod(math.Sqrt(float64(matrix.Shape[1])), 1) == 0:
		return FlatImages
	case matrix != nil:
		return Matrix
	case bytes.HasPrefix(start, []byte(zipMagic)) && workbookPart.Match(start), parquet.HasMagic(start):
		return Text
	case bytes.IndexByte(infile.Decode(start), 0) >= 0 || netpbmStart.Match(start):
		return NoTable
	}
	return Text
}

// lookInFolder leaves a folder that mixes Parquet with other files to the flags: it may be images with their metadata.
func lookInFolder(path string) Look {
	if _, err := parquet.Parts(path); errors.Is(err, parquet.ErrNoParts) {
		return NoTable
	} else if err != nil {
		return Unknown
	}
	return Text
}

// matrixIn returns the header of an array of two dimensions, or nil. Damage is for the reader to report.
func matrixIn(file *infile.File) *ndarray.Header {
	if content, err := file.Content(); err == nil {
		if header, err := ndarray.ReadHeader(content); err == nil && len(header.Shape) == 2 {
			return header
		}
	}
	return nil
}
