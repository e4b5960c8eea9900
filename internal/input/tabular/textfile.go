package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// maxInflation is how many times its stored size a large file may unpack to. Real tables stay far below.
const maxInflation = 500

var errBomb = fmt.Errorf("it unpacks to over %d times its size; if that is right, unpack it or save it as CSV",
	maxInflation)

func unpackLimit(file *infile.File) int64 { return max(uncheckedBytes, maxInflation*file.StoredSize()) }

// textFile is text that has been measured, and can be read many times.
type textFile struct {
	file     *infile.File
	size     int
	maxLines int
	// workbook says that the text was made from a sheet: it has tabs, and rows end at their last cell.
	workbook bool
	// filledLines counts the lines of a workbook that have cells.
	filledLines int
}

// measure goes through a file in constant memory, so that the cells can be allocated once.
func measure(file *infile.File) (*textFile, error) {
	t := &textFile{file: file, maxLines: 1}
	content, err := file.Text()
	buffer := make([]byte, 1<<16)
	for err == nil {
		var n int
		n, err = content.Read(buffer)
		chunk := buffer[:n]
		if bytes.IndexByte(chunk, 0) >= 0 {
			return nil, errors.New("it is not text (UTF-16 needs a byte-order mark), Parquet, NumPy or xlsx")
		}
		if t.size += n; int64(t.size) > unpackLimit(file) {
			return nil, errBomb
		}
		t.maxLines += bytes.Count(chunk, []byte("\n"))
		if returns := bytes.Count(chunk, []byte("\r")); returns > 0 {
			t.maxLines += returns - bytes.Count(chunk, []byte("\r\n"))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, file.Explain(err)
	}
	return t, nil
}

func (t *textFile) lines() (*infile.Scanner, error) {
	content, err := t.file.Text()
	lines := infile.NewScanner(content)
	lines.Buffer(make([]byte, min(t.size+1, 1<<18)), math.MaxInt)
	return lines, err
}

// firstLines returns so many lines, each ending in LF. A failure is left for the reader to report.
func (t *textFile) firstLines(count int) string {
	var start []byte
	for lines, err := t.lines(); err == nil && lines.Number < count && lines.Scan(); {
		start = append(append(start, lines.Bytes()...), '\n')
	}
	return string(start)
}

// records starts at the first record of the table.
func (t *textFile) records(at layout) (*delimited.Reader, error) {
	lines, err := t.lines()
	if err != nil {
		return nil, err
	}
	return delimited.NewReader(lines, at.separator, at.line), nil
}
