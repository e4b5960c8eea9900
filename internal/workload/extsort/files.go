package extsort

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sort"
	"sync"
	"syscall"

	"github.com/gridboost/gridboost/sched/farm"
)

var errDamaged = errors.New("the work files do not hold the input's records: they were damaged, or the input has changed")

// reader reads records for one thread. It keeps at most two files open, however many runs it serves.
type reader struct {
	job         *job
	pass, input *os.File
}

func (r *reader) close() {
	_, _ = r.pass.Close(), r.input.Close() // only read, and perhaps never opened
}

// read fills records from a position in the input, or in the file of the pass before.
func (r *reader) read(pass int, records []byte, at int64) (err error) {
	if pass == 0 {
		if err := r.readInput(records, at); err != nil {
			return farm.InputError{Err: err}
		}
		return nil
	}
	if r.pass == nil {
		if r.pass, err = os.Open(r.job.passFile(pass)); err != nil {
			return err
		}
	}
	if _, err = r.pass.ReadAt(records, at*int64(r.job.Input.RecordSize)); errors.Is(err, io.EOF) {
		return errDamaged
	}
	return err
}

func (r *reader) readInput(records []byte, at int64) error {
	files, size := r.job.Input.Files, int64(r.job.Input.RecordSize)
	for len(records) > 0 {
		f := files[sort.Search(len(files), func(i int) bool { return files[i].To > at })]
		count := min(int64(len(records))/size, f.To-at)
		if err := r.readFile(f, records[:count*size], (at-f.From)*size); err != nil {
			return err
		}
		records, at = records[count*size:], at+count
	}
	return nil
}

func (r *reader) readFile(f inputFile, records []byte, offset int64) (err error) {
	path, size := string(f.Path), r.job.Input.RecordSize
	if r.input == nil || r.input.Name() != path {
		_ = r.input.Close() // as in close
		if r.input, err = os.Open(path); err != nil {
			return fmt.Errorf("%w; every rank must see the input under that name", err)
		}
	}
	stored := min(int64(len(records)), f.Size-offset)
	_, err = r.input.ReadAt(records[:stored], offset)
	if info, err := r.input.Stat(); err != nil || !f.matches(info) {
		return changedError(path)
	}
	if err != nil {
		return err
	}
	if stored < int64(len(records)) {
		records[stored] = '\n' // sort adds it too
	}
	for ; f.Text && r.job.pass == 1 && len(records) > 0; records = records[size:] {
		if bytes.IndexByte(records[:size], '\n') != size-1 {
			return firstBadLine(path, size)
		}
	}
	return nil
}

// gate lets writes through until Sort returns. A task can outlast an interruption, and would
// spoil what a resumed sort, which may cut its runs otherwise, writes to the same place.
type gate struct {
	writing sync.RWMutex
	closed  bool
}

// close waits for the writes that are under way.
func (g *gate) close() {
	g.writing.Lock()
	defer g.writing.Unlock()
	g.closed = true
}

// target is the file of the present pass.
type target struct {
	file *os.File
	gate *gate
}

func (t target) writeAt(records []byte, offset int64) error {
	t.gate.writing.RLock()
	defer t.gate.writing.RUnlock()
	if t.gate.closed {
		return os.ErrClosed
	}
	_, err := t.file.WriteAt(records, offset)
	return writeError(err)
}

func writeError(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return fmt.Errorf("%w; give --work-dir a folder with room for twice the input", err)
	}
	return err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is a sum over the records, so that sorting does not change it.
func checksum(records []byte, size int) (sum uint64) {
	for ; len(records) > 0; records = records[size:] {
		sum += uint64(crc32.Checksum(records[:size], castagnoli))
	}
	return sum
}
