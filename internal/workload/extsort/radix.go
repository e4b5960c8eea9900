package extsort

import (
	"bytes"
	"encoding/binary"
	"sync"
)

// entry stands for a record while it is sorted: a few of its bytes, and below them its index.
type entry uint64

const (
	indexBits  = 24
	maxEntries = 1 << indexBits
	keyBytes   = (64 - indexBits) / 8
	topShift   = 56

	insertionEntries = 32   // This many entries or fewer are sorted by insertion.
	threadEntries    = 1024 // This many entries are worth another thread.
)

func (e entry) index() int { return int(e % maxEntries) }

// prefix is the first eight bytes, padded with zeros, as a number that orders like them.
func prefix(record []byte) uint64 {
	if len(record) >= 8 {
		return binary.BigEndian.Uint64(record)
	}
	var padded [8]byte
	copy(padded[:], record)
	return binary.BigEndian.Uint64(padded[:])
}

// radix is an MSD radix sort. It takes further bytes from the records only where the keys in the entries tie.
type radix struct {
	records []byte
	size    int
	idle    chan struct{} // The channel holds a token for each idle thread.
	running sync.WaitGroup
}

// sortRecords fills order with an entry for each record, in ascending order. Scratch is at least as long.
func sortRecords(records []byte, size int, order, scratch []entry, threads int) {
	r := &radix{records: records, size: size, idle: make(chan struct{}, threads)}
	for range threads - 1 {
		r.idle <- struct{}{}
	}
	for i := range order {
		order[i] = entry(i)
	}
	r.sort(order, scratch, r.rekey(order, 0), topShift)
	r.running.Wait()
}

func (r *radix) tail(e entry, depth int) []byte { return r.records[e.index()*r.size:][depth:r.size] }

// rekey takes entries whose records agree before depth. It skips the further bytes that all of them share,
// loads the keys from there, and returns that new depth.
func (r *radix) rekey(entries []entry, depth int) int {
	if len(entries) == 0 || depth >= r.size {
		return r.size
	}
	common := r.tail(entries[0], depth)
	for i := 1; i < len(entries) && len(common) > 0; i++ {
		if other := r.tail(entries[i], depth); !bytes.HasPrefix(other, common) {
			agreed := 0
			for other[agreed] == common[agreed] {
				agreed++
			}
			common = common[:agreed]
		}
	}
	if depth += len(common); depth < r.size {
		for i, e := range entries {
			entries[i] = entry(prefix(r.tail(e, depth)))&^(maxEntries-1) | e%maxEntries
		}
	}
	return depth
}

// sort takes entries whose keys come from depth, and agree above the byte at shift.
func (r *radix) sort(entries, scratch []entry, depth, shift int) {
	if len(entries) <= insertionEntries {
		r.insert(entries, depth)
		return
	}
	if shift < indexBits {
		depth, shift = r.rekey(entries, depth+keyBytes), topShift
	}
	if depth >= r.size {
		return
	}
	var ends [256]int32
	for _, e := range entries {
		ends[byte(e>>shift)]++
	}
	total := int32(0)
	for digit, count := range &ends {
		ends[digit], total = total, total+count
	}
	for _, e := range entries {
		scratch[ends[byte(e>>shift)]] = e
		ends[byte(e>>shift)]++
	}
	copy(entries, scratch)
	from := int32(0)
	for _, to := range &ends {
		if to-from > 1 && (to-from < threadEntries ||
			!r.sortOnIdleThread(entries[from:to], scratch[from:to], depth, shift-8)) {
			r.sort(entries[from:to], scratch[from:to], depth, shift-8)
		}
		from = to
	}
}

// sortOnIdleThread has an idle thread sort the entries, if there is one.
func (r *radix) sortOnIdleThread(entries, scratch []entry, depth, shift int) bool {
	select {
	case token := <-r.idle:
		r.running.Go(func() {
			r.sort(entries, scratch, depth, shift)
			r.idle <- token
		})
		return true
	default:
		return false
	}
}

func (r *radix) insert(entries []entry, depth int) {
	for i, e := range entries {
		for ; i > 0; i-- {
			other := entries[i-1]
			if e^other >= maxEntries {
				if other < e {
					break
				}
			} else if bytes.Compare(r.tail(other, depth), r.tail(e, depth)) <= 0 {
				break
			}
			entries[i] = other
		}
		entries[i] = e
	}
}
