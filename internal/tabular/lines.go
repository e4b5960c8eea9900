package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridboost/gridboost/internal/imageset"
)

// maxInflation is how many times its stored size a large file may unpack to. Real tables stay far below.
const maxInflation = 500

var errBomb = fmt.Errorf("it unpacks to over %d times its size; if that is right, unpack it or save it as CSV", maxInflation)

func unpackLimit(file imageset.File) int64 { return max(smallEnough, maxInflation*file.StoredSize()) }

// textFile is text that has been measured, and can be read many times.
type textFile struct {
	file     imageset.File
	size     int
	maxLines int
	// workbook says that the text was made from a sheet: it has tabs, and rows end at their last cell.
	workbook bool
}

func isUTF16(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
}

func (t *textFile) content() (io.Reader, error) {
	content, err := t.file.Content()
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(content)
	if start, _ := buffered.Peek(3); isUTF16(start) { // an error comes again on reading
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), nil
	} else if string(start) == "\ufeff" {
		_, err = buffered.Discard(len(start))
	}
	return buffered, err
}

// measure goes through a file in constant memory, so that the cells can be allocated once.
func measure(file imageset.File) (*textFile, error) {
	t := &textFile{file: file, maxLines: 1}
	content, err := t.content()
	buffer := make([]byte, 1<<16)
	for err == nil {
		var n int
		n, err = content.Read(buffer)
		chunk := buffer[:n]
		if bytes.IndexByte(chunk, 0) >= 0 {
			return nil, errors.New("it is not text (UTF-16 needs a byte-order mark), NumPy or xlsx")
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

// lineReader gives lines of any length that end in LF, CRLF or CR.
type lineReader struct {
	*bufio.Scanner
	number   int // of the last line given
	searched int // bytes of the next line that hold no line end
}

func (t *textFile) lines() (*lineReader, error) {
	content, err := t.content()
	r := &lineReader{Scanner: bufio.NewScanner(content)}
	r.Buffer(make([]byte, min(t.size+1, 1<<18)), math.MaxInt)
	r.Split(r.split)
	return r, err
}

func (r *lineReader) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	const window = 4096 // so that a file without LF is not searched to its end for every line
	for r.searched < len(data) {
		part := data[r.searched:min(len(data), r.searched+window)]
		length := len(part)
		for _, end := range []byte("\n\r") {
			if at := bytes.IndexByte(part[:length], end); at >= 0 {
				length = at
			}
		}
		if r.searched += length; length < len(part) {
			break
		}
	}
	line, rest := data[:r.searched], data[r.searched:]
	if len(data) == 0 || !atEOF && (len(rest) == 0 || string(rest) == "\r") {
		return 0, nil, nil
	}
	if advance = len(line) + min(len(rest), 1); bytes.HasPrefix(rest, []byte("\r\n")) {
		advance++
	}
	r.searched = 0
	r.number++
	return advance, line, nil
}
