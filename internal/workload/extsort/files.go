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

var errDamaged = errors.New("the work files do not hold the input's records: " +
	"they were damaged, or the input has changed")

// reader reads records for one thread. It keeps at most two files open, however many runs it serves.
type reader struct {
	job         *job
	pass, input *os.File
}

func (r *reader) close() {
	_, _ = r.pass.Close(), r.input.Close() // They were only read, and may be nil.
}

// read fills records from a position in the input, or in a run of the pass before.
func (r *reader) read(pass int, records []byte, at int64) (err error) {
	if pass == 0 {
		return r.readInput(records, at)
	}
	if r.pass == nil {
		if r.pass, err = os.Open(r.job.passFile(pass)); err != nil {
			return err
		}
	}
	runs := r.job.runs
	gap := runs[sort.Search(len(runs), func(i int) bool { return runs[i].to > at })].gap
	if _, err = r.pass.ReadAt(records, at*int64(r.job.Input.RecordSize)+gap); errors.Is(err, io.EOF) {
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
			return farm.InputError{Err: err}
		}
		records, at = records[count*size:], at+count
	}
	return nil
}

func (r *reader) readFile(f inputFile, records []byte, offset int64) (err error) {
	path, size := string(f.Path), r.job.Input.RecordSize
	if r.input == nil || r.input.Name() != path {
		_ = r.input.Close() // It was only read, and may be nil.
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
		records[stored] = '\n' // The last line lacks its newline, which sort(1) adds too.
	}
	for ; f.Text && r.job.pass == 1 && len(records) > 0; records = records[size:] {
		if bytes.IndexByte(records[:size], '\n') != size-1 {
			return firstBadLine(path, size)
		}
	}
	return nil
}

// fence lets writes through until Sort returns. A task can outlast an interruption, and would
// overwrite the output of a resumed sort, which may cut its runs differently.
type fence struct {
	writing sync.RWMutex
	closed  bool
}

// close waits for the writes that are under way.
func (f *fence) close() {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.closed = true
}

func (f *fence) writeAt(file *os.File, records []byte, offset int64) error {
	f.writing.RLock()
	defer f.writing.RUnlock()
	if f.closed {
		return os.ErrClosed
	}
	_, err := file.WriteAt(records, offset)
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
