package extsort

import (
	"bytes"
	"os"

	"github.com/gridboost/gridboost/sched"
)

// readBlock is small enough for the records to be checked while they are in the cache.
const readBlock = 256 << 10

// sortChunks is the first pass's work: it makes a run of each item.
func (j *job) sortChunks(items sched.Span, out *os.File, r *result) error {
	size := j.Input.RecordSize
	for item := items.From; item < items.To; item++ {
		from, to := j.start(r.Step, item), j.start(r.Step, item+1)
		length := int(to-from) * size
		before, records, spare := j.buffer[:size], j.buffer[size:][:length], j.buffer[size+length:]
		sum, err := j.load(records, from, to)
		if err != nil {
			return err
		}
		if r.Checksum += sum; !inOrder(records, size) {
			if err := j.writeSorted(records, spare, out, j.offset(r.Step, item)); err != nil {
				return err
			}
			continue
		}
		if r.Presorted = append(r.Presorted, item); from > 0 {
			if _, err := j.load(before, from-1, from); err != nil {
				return err
			}
			if inOrder(j.buffer[:2*size], size) {
				r.Continuing = append(r.Continuing, item)
			}
		}
	}
	return nil
}

// threadsFor is the number of threads that can each get at least so many of the bytes.
func (j *job) threadsFor(bytes, least int) int { return max(min(j.place.Threads, bytes/least), 1) }

func (j *job) load(records []byte, first, end int64) (uint64, error) {
	size := j.Input.RecordSize
	threads := j.threadsFor(len(records), readBlock)
	return inParts(first, end, threads, func(_ int, from, to int64) (sum uint64, err error) {
		in, stride := reader{job: j}, int64(readBlock/size)
		defer in.close()
		for ; from < to && err == nil; from += stride {
			block := records[int(from-first)*size : int(min(from+stride, to)-first)*size]
			err = in.read(0, block, from)
			sum += checksum(block, size)
		}
		return sum, err
	})
}

func inOrder(records []byte, size int) bool {
	for ; len(records) > size; records = records[size:] {
		if bytes.Compare(records[:size], records[size:2*size]) > 0 {
			return false
		}
	}
	return true
}

// writeSorted writes the records in order from an offset on, gathering them in spare.
func (j *job) writeSorted(records, spare []byte, out *os.File, offset int64) error {
	size := j.Input.RecordSize
	if j.entries == nil {
		j.entries = make([]entry, 2*j.RunLength)
	}
	order := j.entries[:len(records)/size]
	sortRecords(records, size, order, j.entries[j.RunLength:], j.place.Threads)

	threads := j.threadsFor(min(len(records), len(spare)), max(minRead, size))
	stride := min(len(spare)/threads, writeBuffer) / size
	_, err := inParts(0, int64(len(order)), threads, func(part int, from, to int64) (_ uint64, err error) {
		for ; from < to && err == nil; from += int64(stride) {
			block := spare[part*stride*size:][:0]
			for _, e := range order[from:min(from+int64(stride), to)] {
				block = append(block, records[e.index()*size:][:size]...)
			}
			err = j.fence.writeAt(out, block, offset+from*int64(size))
		}
		return 0, err
	})
	return err
}
