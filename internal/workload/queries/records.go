package queries

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// Records says where a file may be cut. It is a flag's value.
type Records struct {
	kind  string // The kind is lines, fasta, fastq or bytes.
	bytes int64
}

func (r *Records) Type() string { return "kind" }

func (r *Records) String() string {
	if r.bytes > 0 {
		return fmt.Sprintf("bytes:%d", r.bytes)
	}
	return r.kind
}

func (r *Records) Set(text string) error {
	kind, digits, sized := strings.Cut(strings.ToLower(text), ":")
	size, err := strconv.ParseInt(digits, 10, 32)
	if kind == "bytes" && err == nil && size > 0 || !sized && (kind == "lines" || kind == "fasta" || kind == "fastq") {
		*r = Records{kind, size}
		return nil
	}
	return errors.New("choose lines, fasta, fastq, or bytes:N for records of N bytes")
}

// boundaries returns 0, and then the start of each first record that lies a unit or more after the last boundary.
func (r Records) boundaries(file *io.SectionReader, unit int64) ([]int64, error) {
	if r.kind == "bytes" {
		return fixedBoundaries(file.Size(), r.bytes, unit)
	}
	head := make([]byte, 4096)
	n, err := file.ReadAt(head, 0)
	if head = head[:n]; err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	text := bytes.TrimPrefix(head, []byte(infile.ByteOrderMark))
	switch start := bytes.TrimSpace(text); {
	case compressed(head):
		return nil, errors.New("a compressed file cannot be split: unpack it, or give whole files with --fragment")
	case !bytes.Equal(infile.Decode(head), text): // Decoding did more than drop a byte-order mark.
		return nil, errors.New("UTF-16 cannot be split: save it as UTF-8")
	case r.kind == "fastq":
		return fastqBoundaries(file, unit)
	case r.kind == "fasta" && len(start) > 0 && !strings.ContainsRune(">;#", rune(start[0])):
		return nil, errors.New("it is not FASTA: it does not start with >")
	}
	return r.lineBoundaries(file, unit)
}

func fixedBoundaries(size, record, unit int64) ([]int64, error) {
	if size%record != 0 {
		return nil, fmt.Errorf("its %d bytes are not a whole number of records of %d", size, record)
	}
	boundaries, step := []int64{0}, (unit+record-1)/record*record
	for at := step; at < size; at += step {
		boundaries = append(boundaries, at)
	}
	return boundaries, nil
}

// lineBoundaries seeks a unit ahead each time, and reads only from there to the next record.
func (r Records) lineBoundaries(file *io.SectionReader, unit int64) ([]int64, error) {
	boundaries, lines := []int64{0}, lineReader{Reader: bufio.NewReader(nil)}
	if r.kind == "fasta" { // What precedes the first record is not a unit of its own.
		lines.seek(file, 0)
		for first := byte(0); first != '>'; {
			var err error
			if first, err = lines.skip(); err != nil {
				return boundaries, unlessEOF(err)
			}
		}
	}
	for {
		lines.seek(file, max(boundaries[len(boundaries)-1]+unit, lines.at)-1)
		for found := false; !found; {
			_, errSkip := lines.skip()
			next, errPeek := lines.Peek(1)
			if err := cmp.Or(errSkip, errPeek); err != nil {
				return boundaries, unlessEOF(err)
			}
			found = r.kind == "lines" || next[0] == '>'
		}
		boundaries = append(boundaries, lines.at)
	}
}

// fastqBoundaries reads the whole file, because a line of qualities may start like a record.
func fastqBoundaries(file *io.SectionReader, unit int64) ([]int64, error) {
	boundaries, lines := []int64{0}, lineReader{Reader: bufio.NewReaderSize(nil, 1<<16)}
	lines.seek(file, 0)
	for number, counted := 1, 0; ; number++ {
		start := lines.at
		first, err := lines.skip()
		switch place := counted % 4; {
		case errors.Is(err, io.EOF) && place != 0:
			return nil, fmt.Errorf("line %d: the last FASTQ record is cut short", number)
		case err != nil:
			return boundaries, unlessEOF(err)
		case place == 0 && first == '\n':
			continue
		case place == 0 && first != '@' || place == 2 && first != '+':
			const format = "line %d: it is not FASTQ with four lines a record: the line does not start with %c"
			return nil, fmt.Errorf(format, number, "@ +"[place])
		case place == 0 && counted > 0 && start >= boundaries[len(boundaries)-1]+unit:
			boundaries = append(boundaries, start)
		}
		counted++
	}
}

// lineReader passes over lines of any length.
type lineReader struct {
	*bufio.Reader
	at int64
}

func (l *lineReader) seek(file *io.SectionReader, at int64) {
	l.at = at
	l.Reset(io.NewSectionReader(file, at, max(file.Size()-at, 0)))
}

// skip passes a line, which need not end in a newline, and returns its first byte, or a newline if it is blank.
func (l *lineReader) skip() (first byte, err error) {
	for start := l.at; ; {
		part, err := l.ReadSlice('\n')
		text := part
		if l.at == 0 {
			text = bytes.TrimPrefix(part, []byte(infile.ByteOrderMark))
		}
		if l.at == start {
			if first = '\n'; len(bytes.TrimSpace(text)) > 0 {
				first = text[0]
			}
		}
		l.at += int64(len(part))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case l.at > start:
			return first, unlessEOF(err)
		default:
			return 0, err
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
