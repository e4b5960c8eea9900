package imageset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
)

const bufferSize = 1 << 16

// input is a file, gzipped or not, that can be read from its start many times.
type input struct {
	stored     io.ReaderAt
	storedSize int64
	gzipped    bool
	file       *os.File // nil when stored is in memory
}

func openInput(path string) (*input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		in := newInput(file, info.Size())
		in.file = file
		return in, nil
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
	piped, err := io.ReadAll(file)
	return newInput(bytes.NewReader(piped), int64(len(piped))), err
}

func newInput(stored io.ReaderAt, size int64) *input {
	var magic [2]byte
	_, err := stored.ReadAt(magic[:], 0)
	return &input{stored: stored, storedSize: size, gzipped: err == nil && magic == [2]byte{0x1f, 0x8b}}
}

func (in *input) close() {
	if in.file != nil {
		_ = in.file.Close() // nothing was written
	}
}

// from returns the unpacked content, starting at offset.
func (in *input) from(offset int) (*bufio.Reader, error) {
	var content io.Reader = io.NewSectionReader(in.stored, 0, in.storedSize)
	if in.gzipped {
		unpacked, err := gzip.NewReader(bufio.NewReaderSize(content, bufferSize))
		if err != nil {
			return nil, in.explain(err)
		}
		content = unpacked
	}
	buffered := bufio.NewReaderSize(content, bufferSize)
	_, err := buffered.Discard(offset)
	return buffered, in.explain(err)
}

// size returns the length of the content. For gzip that takes unpacking it,
// and an error comes with the length up to the damage.
func (in *input) size() (int64, error) {
	if !in.gzipped {
		return in.storedSize, nil
	}
	content, err := in.from(0)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(io.Discard, content)
	return size, in.explain(err)
}

func (in *input) readAll() ([]byte, error) {
	size, err := in.size()
	if err != nil {
		return nil, err
	}
	all, err := allocate(1, int(size))
	if err != nil {
		return nil, err
	}
	content, err := in.from(0)
	if err != nil {
		return nil, err
	}
	_, err = io.ReadFull(content, all)
	return all, in.explain(err)
}

func (in *input) explain(err error) error {
	if err != nil && in.gzipped {
		return fmt.Errorf("the gzip data is truncated or damaged (%w)", err)
	}
	return err
}
