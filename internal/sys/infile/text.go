package infile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText means that a file holds a zero byte.
var ErrNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")

const utf8Mark = "\ufeff"

// IsUTF16 reports whether a file starts with a byte-order mark of UTF-16.
func IsUTF16(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
}

// Text returns the content without its byte-order mark, and UTF-16 as UTF-8.
func (f *File) Text() (io.Reader, error) {
	content, err := f.Content()
	if err != nil {
		return nil, err
	}
	switch start, _ := content.Peek(len(utf8Mark)); { // an error comes again on reading
	case IsUTF16(start):
		return transform.NewReader(content, unicode.BOMOverride(transform.Nop)), nil
	case string(start) == utf8Mark:
		_, err = content.Discard(len(start))
	}
	return content, err
}

// ReadText returns all of Text, but for the end-of-file mark of DOS. The limit is that of ReadAll.
func (f *File) ReadText(limit int64) (string, error) {
	data, err := f.ReadAll(limit)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", ErrNotText
	}
	return strings.TrimSuffix(string(data), "\x1a"), nil
}

// ReadText opens a file and reads its text.
func ReadText(path string, limit int64) (string, error) {
	file, err := open(path, limit)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return file.ReadText(limit)
}

// Lines gives the lines of a text, which end in LF, CRLF or CR, with their numbers from 1.
func Lines(text string) iter.Seq2[int, string] {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			if number++; !yield(number, strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}

// Scanner is Lines for a stream. Its Buffer limits the length of a line.
type Scanner struct {
	*bufio.Scanner
	// Number is that of the last line given.
	Number   int
	searched int // bytes of the next line that hold no line end
}

// NewScanner starts before the first line.
func NewScanner(text io.Reader) *Scanner {
	s := &Scanner{Scanner: bufio.NewScanner(text)}
	s.Split(s.split)
	return s
}

func (s *Scanner) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	const window = 4096 // so that a file without LF is not searched to its end for every line
	for s.searched < len(data) {
		part := data[s.searched:min(len(data), s.searched+window)]
		length := len(part)
		for _, end := range []byte("\n\r") {
			if at := bytes.IndexByte(part[:length], end); at >= 0 {
				length = at
			}
		}
		if s.searched += length; length < len(part) {
			break
		}
	}
	line, rest := data[:s.searched], data[s.searched:]
	if len(data) == 0 || !atEOF && (len(rest) == 0 || string(rest) == "\r") {
		return 0, nil, nil
	}
	if advance = len(line) + min(len(rest), 1); bytes.HasPrefix(rest, []byte("\r\n")) {
		advance++
	}
	s.searched = 0
	s.Number++
	return advance, line, nil
}
