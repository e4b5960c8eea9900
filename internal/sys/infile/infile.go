// Package infile opens the files that users give, which may be gzipped or pipes, and reads them as bytes or text.
// Its errors do not name the file unless they say so; Error does.
package infile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

const bufferSize = 1 << 16

// File is a file or a pipe, gzipped or not, that can be read from its start many times.
type File struct {
	stored     io.ReaderAt
	storedSize int64
	gzipped    bool
	file       *os.File // nil when stored is in memory
}

// IsFolder follows symbolic links.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Open refuses folders and devices, and reads a pipe into memory.
func Open(path string) (*File, error) { return OpenLarge(path, NoLimit) }

// Peek is Open for finding out what a file is. The file does not count as an input, so it may be an output.
func Peek(path string) (*File, error) { return open(path, NoLimit, nil) }

// OpenLarge is Open, but copies a pipe of more than inMemory bytes to a temporary file.
func OpenLarge(path string, inMemory int64) (*File, error) {
	if err := safefile.Protect(path); err != nil {
		return nil, err
	}
	return open(path, inMemory, copyToScratch)
}

// open passes a pipe that holds more than limit bytes to overflow, and gives up on it if that is nil.
func open(path string, limit int64, overflow func(io.Reader) (*File, error)) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		f := newFile(file, info.Size())
		f.file = file
		return f, nil
	}
	defer file.Close()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder, not a file")
	case info.Mode()&os.ModeDevice != 0:
		return nil, errors.New("it is a device, not a file")
	}
	piped, err := io.ReadAll(io.LimitReader(file, limit+1))
	switch {
	case int64(len(piped)) <= limit:
		return FromBytes(piped), err
	case overflow == nil:
		return nil, tooLarge(limit)
	}
	return overflow(io.MultiReader(bytes.NewReader(piped), file))
}

func copyToScratch(pipe io.Reader) (*File, error) {
	file, err := safefile.Scratch()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(file, pipe)
	f := newFile(file, size)
	if f.file = file; err != nil {
		f.Close()
		return nil, safefile.ScratchError(err)
	}
	return f, nil
}

// FromBytes is Open for a file that is in memory.
func FromBytes(stored []byte) *File { return newFile(bytes.NewReader(stored), int64(len(stored))) }

func newFile(stored io.ReaderAt, size int64) *File {
	var magic [2]byte
	_, err := stored.ReadAt(magic[:], 0)
	return &File{stored: stored, storedSize: size, gzipped: err == nil && magic == [2]byte{0x1f, 0x8b}}
}

// Close releases the file.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // Nothing was written that is still needed.
	}
}

// Gzipped reports whether the content has to be unpacked.
func (f *File) Gzipped() bool { return f.gzipped }

// StoredSize is the size before unpacking.
func (f *File) StoredSize() int64 { return f.storedSize }

// Content returns the unpacked bytes from their start.
func (f *File) Content() (*bufio.Reader, error) {
	stored := bufio.NewReaderSize(io.NewSectionReader(f.stored, 0, f.storedSize), int(min(f.storedSize, bufferSize)))
	if !f.gzipped {
		return stored, nil
	}
	unpacked, err := gzip.NewReader(stored)
	if err != nil {
		return nil, f.Explain(err)
	}
	return bufio.NewReaderSize(&limitedReader{unpacked, streamed.limit(f)}, bufferSize), nil
}

// RandomAccess returns the content and its size. Gzipped content is unpacked into memory for that.
func (f *File) RandomAccess() (io.ReaderAt, int64, error) {
	if !f.gzipped {
		return f.stored, f.storedSize, nil
	}
	all, err := f.ReadAll(NoLimit)
	return bytes.NewReader(all), int64(len(all)), err
}

// Head returns the first bytes of the content, or all of it if it is shorter.
func (f *File) Head(length int64) ([]byte, error) {
	content, err := f.Content()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(content, length))
	return head, f.Explain(err)
}

// Size returns the length of the content. For gzip that takes unpacking it,
// and an error comes with the length up to the damage.
func (f *File) Size() (int64, error) { return f.sizeUpTo(NoLimit) }

func (f *File) sizeUpTo(most int64) (int64, error) {
	if !f.gzipped {
		return f.storedSize, nil
	}
	content, err := f.Content()
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(io.Discard, io.LimitReader(content, most))
	return size, f.Explain(err)
}

// NoLimit leaves the size of a file to the system's memory.
const NoLimit = 1 << 62

// SizeInMemory is Size for content that will be held whole. It refuses more than limit bytes, and a gzip bomb.
func (f *File) SizeInMemory(limit int64) (int64, error) {
	size, err := f.sizeUpTo(min(limit, whole.limit(f)) + 1)
	switch {
	case err != nil:
	case size > limit:
		err = tooLarge(limit)
	case size > whole.limit(f):
		err = whole
	}
	return size, err
}

// ReadAll returns the content, unless SizeInMemory refuses it.
func (f *File) ReadAll(limit int64) ([]byte, error) {
	size, err := f.SizeInMemory(limit)
	if err != nil {
		return nil, err
	}
	all, err := Allocate(1, int(size))
	if err != nil {
		return nil, err
	}
	content, err := f.Content()
	if err != nil {
		return nil, err
	}
	_, err = io.ReadFull(content, all)
	return all, f.Explain(err)
}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is over %d MiB, which is the limit", limit>>20)
}

// Explain rewords an error from reading Content or Text.
func (f *File) Explain(err error) error {
	if err != nil && f.gzipped && !errors.Is(err, streamed) {
		return fmt.Errorf("the gzip data is truncated or damaged (%w)", err)
	}
	return err
}

// Parse gives parse the stored bytes of a file, without unpacking them. Its errors name the file.
func Parse[T any](path string, parse func([]byte) (T, error)) (value T, err error) {
	if err := safefile.Protect(path); err != nil {
		return value, err
	}
	stored, err := os.ReadFile(path)
	if err == nil {
		value, err = parse(stored)
	}
	return value, Error(path, err)
}

// Error puts a path before an error, if there is one, in place of any path that the system named.
func Error(path string, err error) error {
	if err == nil || errors.Is(err, safefile.ErrReplacesInput) { // That error names the file.
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
