package infile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// ErrNotText means that a file holds a zero byte.
var ErrNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")

// ByteOrderMark is for readers that work on byte offsets, and so cannot decode what they read.
const ByteOrderMark = "\ufeff"

// decoder drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8.
// Other bytes stay as they are, so that a listed file name which is not UTF-8 still opens.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decode turns the bytes of a file into text.
func Decode(stored []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), stored) // damaged UTF-16 becomes U+FFFD, not an error
	return text
}

// ToUTF8 converts a name from a legacy encoding, unless it is UTF-8 already. It judges the name whole:
// html/charset sees only the first kilobyte, and runes.If takes some pairs of Latin-1 letters for UTF-8.
func ToUTF8(name []byte, legacy encoding.Encoding) []byte {
	if !utf8.Valid(name) {
		name, _ = legacy.NewDecoder().Bytes(name) // an unknown byte becomes U+FFFD, not an error
	}
	return name
}

// Text is Decode for the content as a stream.
func (f *File) Text() (io.Reader, error) {
	content, err := f.Content()
	return transform.NewReader(content, decoder()), err
}

// ReadText returns all of Text, but for the end-of-file mark of DOS. The limit is that of ReadAll.
func (f *File) ReadText(limit int64) (string, error) {
	data, err := f.ReadAll(limit)
	if err != nil {
		return "", err
	}
	if data = Decode(data); bytes.IndexByte(data, 0) >= 0 {
		return "", ErrNotText
	}
	return strings.TrimSuffix(string(data), "\x1a"), nil
}

// ReadText opens a file and reads its text.
func ReadText(path string, limit int64) (string, error) {
	if err := safefile.Protect(path); err != nil {
		return "", err
	}
	file, err := open(path, limit, nil)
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
	// Number counts the lines given so far, and Offset is the byte at which the last one starts.
	Number   int
	Offset   int64
	length   int // of the last line with its line end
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
	s.Offset, s.length = s.Offset+int64(s.length), advance
	return advance, line, nil
}
