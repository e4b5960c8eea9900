package extsort

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gridboost/gridboost/internal/sys/filesum"
	"github.com/gridboost/gridboost/sched/farm"
)

// Format says whether records are lines, which must then all be one record long.
type Format string

// The formats. Auto looks at the head of each file.
const (
	Auto   Format = "auto"
	Text   Format = "text"
	Binary Format = "binary"
)

// input is the files to sort, as one sequence of records.
type input struct {
	Files      []inputFile
	RecordSize int
	Records    int64
}

type inputFile struct {
	Path           []byte // JSON would change a string that is not UTF-8.
	Size, Modified int64
	Text           bool
	From, To       int64 // These are the positions of its records in the whole input.
}

func describeInput(paths []string, size int, format Format) (input, error) {
	in := input{RecordSize: size}
	for _, path := range paths {
		f, err := describeFile(path, size, format)
		if err != nil {
			return in, err
		}
		f.From, f.To = in.Records, in.Records+ceilDiv(f.Size, int64(size))
		in.Files, in.Records = append(in.Files, f), f.To
	}
	return in, nil
}

func describeFile(path string, size int, format Format) (f inputFile, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return f, err
	}
	if !info.Mode().IsRegular() {
		return f, fmt.Errorf("%s is not a regular file, which the ranks could read in parts", path)
	}
	absolute, err := filepath.EvalSymlinks(path) // Unresolved, /dev/stdin would be another file on another rank.
	if err == nil && !filepath.IsAbs(absolute) {
		var current string
		current, err = filepath.Abs(".")
		absolute = current + "/" + absolute // Join would cancel ".." against a link.
	}
	if err != nil {
		return f, err
	}
	file, err := os.Open(absolute)
	if err != nil {
		return f, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, int64(max(64<<10, 16*size))))
	if err != nil {
		return f, err
	}
	f = inputFile{Path: []byte(absolute), Size: info.Size(), Modified: info.ModTime().UnixNano()}
	f.Text = format == Text || format == Auto && looksLikeLines(head, size)
	switch rest := f.Size % int64(size); {
	case format == Auto && bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) && rest != 0:
		return f, fmt.Errorf("%s is compressed with gzip: unpack it first", path)
	case rest == 0 || f.Text && rest == int64(size-1):
		return f, nil
	case f.Text:
		return f, firstBadLine(path, size)
	default:
		const format = "%s: the last record, at byte %d, has %d bytes instead of %d; see --record-size"
		return f, fmt.Errorf(format, path, f.Size-rest, rest, size)
	}
}

// looksLikeLines reports whether a file's head has lines of printable text, or mostly lines of the right size.
func looksLikeLines(head []byte, size int) bool {
	control := func(b byte) bool { return b < ' ' && (b < '\t' || b > '\r') }
	if !slices.ContainsFunc(head, control) && bytes.Contains(head, []byte{'\n'}) && size > 1 {
		return true
	}
	records, ended := len(head)/size, 0
	for record := range records {
		if head[record*size+size-1] == '\n' {
			ended++
		}
	}
	if records == 0 { // The file may be one line without its newline.
		return len(head) == size-1 && !slices.ContainsFunc(head, control)
	}
	return 2*ended > records && size > 1
}

// firstBadLine reads a file from its start, so that the message does not depend on who met which line first.
func firstBadLine(path string, size int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(file, 2*MaxRecordSize)
	for number := int64(1); ; number++ {
		line, err := lines.ReadSlice('\n')
		var length string
		switch {
		case err == nil && len(line) == size:
			continue
		case err == nil:
			length = fmt.Sprintf("%d bytes with its line end", len(line))
		case errors.Is(err, bufio.ErrBufferFull):
			length = fmt.Sprintf("over %d bytes", len(line)-1)
		case !errors.Is(err, io.EOF):
			return err
		case len(line) == 0 || len(line) == size-1:
			return changedError(path)
		default:
			length = fmt.Sprintf("%d bytes and no line end", len(line))
		}
		return fmt.Errorf("%s: line %d has %s, but a record has %d; "+
			"see --record-size, or --format binary if records are not lines", path, number, length, size)
	}
}

func (f inputFile) matches(info os.FileInfo) bool {
	return info.Size() == f.Size && info.ModTime().UnixNano() == f.Modified
}

func (in input) unchanged() error {
	for _, f := range in.Files {
		if info, err := os.Stat(string(f.Path)); err != nil || !f.matches(info) {
			return farm.InputError{Err: changedError(string(f.Path))}
		}
	}
	return nil
}

func changedError(path string) error { return fmt.Errorf("%s has changed during the sort", path) }

// identity reads all the files if it is to have their content.
func (in input) identity(withContent bool) (identity map[string]string, err error) {
	var paths []string
	identity = map[string]string{"the workload": "sort", "--record-size": strconv.Itoa(in.RecordSize)}
	for i, f := range in.Files {
		name, modified := filepath.Base(string(f.Path)), time.Unix(0, f.Modified).UTC().Format(time.RFC3339Nano)
		identity[fmt.Sprintf("file %d", i+1)] = fmt.Sprintf("%q, %d bytes of %s", name, f.Size, modified)
		identity[fmt.Sprintf("?whether file %d is text", i+1)] = strconv.FormatBool(f.Text)
		paths = append(paths, string(f.Path))
	}
	if withContent {
		identity["?the content"], err = filesum.Files(paths)
	}
	return identity, err
}
