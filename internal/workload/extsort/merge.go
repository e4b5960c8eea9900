package extsort

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"os"
	"slices"
)

// mergeOutput takes the merged records of a task. The task writes whole blocks, and so also merges the records
// that come before its own in its first block.
type mergeOutput struct {
	job        *job
	file       *os.File
	begin, end int64 // These are the bytes that the task writes.
	first      int64 // This is the position of the task's own first record.
}

// write writes the task's bytes of the records at a position, and returns the checksum of those that are its own.
func (o mergeOutput) write(records []byte, at int64) (uint64, error) {
	size := int64(o.job.Input.RecordSize)
	index := func(offset int64) int64 { return min(max(offset-at*size, 0), int64(len(records))) }
	err := o.job.fence.writeAt(o.file, records[index(o.begin):index(o.end)], at*size+index(o.begin))
	return checksum(records[index(o.first*size):], int(size)), err
}

// blockStart is the offset of the block in which the record at a position begins, or else the end of the file.
func (j *job) blockStart(position int64) int64 {
	offset := position * int64(j.Input.RecordSize)
	if position == j.Input.Records {
		return offset
	}
	return offset / blockSize * blockSize
}

// mergeRange is a later pass's work: it merges the records from one position up to another.
func (j *job) mergeRange(from, to int64, file *os.File, r *result) error {
	size, out := j.Input.RecordSize, mergeOutput{j, file, j.blockStart(from), j.blockStart(to), from}
	from = out.begin / int64(size)
	for group := range slices.Chunk(j.runs, r.Step.FanIn) {
		first, end := max(from, group[0].from), min(to, group[len(group)-1].to)
		if first >= end {
			continue
		}
		least := (len(group) + 1) * max(minRead, size)
		threads := j.threadsFor(int(min(int64(len(j.buffer)), (end-first)*int64(size))), least)
		sum, err := inParts(first, end, threads, func(part int, from, to int64) (uint64, error) {
			share := len(j.buffer) / threads
			m := merger{in: reader{job: j}, size: size}
			defer m.in.close()
			return m.merge(group, from, to, j.buffer[part*share:][:share], out)
		})
		if err != nil {
			return err
		}
		r.Checksum += sum
	}
	return nil
}

// cursor is what is left of a run: the unread part, and before it the records in the buffer.
type cursor struct {
	unread          run
	buffer, records []byte
}

// head is a cursor with the prefix of its next record.
type head struct {
	prefix uint64
	cursor int
}

// merger is a loser tree. Each inner node keeps the cursor that lost the comparison there, and the one
// cursor that is in no node, the winner, has the smallest next record. A cursor at its end loses to all others.
type merger struct {
	in      reader
	size    int
	cursors []cursor
	losers  []head
}

// merge writes the part of the merged group that belongs between two positions, and returns its checksum.
func (m *merger) merge(group []run, from, to int64, memory []byte, out mergeOutput) (sum uint64, err error) {
	if err := m.openCursors(group, from, to); err != nil {
		return 0, err
	}
	buffers := len(m.cursors) + 1
	length := max(min(len(memory)/buffers, maxRead)/m.size, 1) * m.size
	if len(memory) < buffers*length { // The pass was begun by a run that had more memory.
		memory = make([]byte, buffers*length)
	}
	for i := range m.cursors {
		m.cursors[i].buffer = memory[(i+1)*length:][:length]
		if err := m.refill(&m.cursors[i]); err != nil {
			return 0, err
		}
	}
	m.losers = make([]head, len(m.cursors))
	for winner := m.build(1); from < to; from += int64(length / m.size) {
		block := memory[:min(int64(length), (to-from)*int64(m.size))]
		if winner, err = m.fill(block, winner); err != nil {
			return 0, err
		}
		own, err := out.write(block, from)
		if err != nil {
			return 0, err
		}
		sum += own
	}
	return sum, nil
}

// openCursors makes a cursor for each run that has records for the part.
func (m *merger) openCursors(group []run, from, to int64) error {
	starts, errStarts := split(group, from-group[0].from, m.size, m.in.read)
	ends, errEnds := split(group, to-group[0].from, m.size, m.in.read)
	if err := cmp.Or(errStarts, errEnds); err != nil {
		return err
	}
	for i, r := range group {
		if starts[i] > ends[i] {
			return errDamaged
		}
		if starts[i] < ends[i] {
			m.cursors = append(m.cursors, cursor{unread: run{pass: r.pass, from: starts[i], to: ends[i]}})
		}
	}
	return nil
}

func (m *merger) refill(c *cursor) error {
	at := c.unread.from
	c.unread.from = min(at+int64(len(c.buffer)/m.size), c.unread.to)
	if c.records = c.buffer[:int(c.unread.from-at)*m.size]; len(c.records) == 0 {
		return nil
	}
	return m.in.read(c.unread.pass, c.records, at)
}

func (m *merger) headOf(cursor int) head {
	if records := m.cursors[cursor].records; len(records) > 0 {
		return head{prefix(records[:m.size]), cursor}
	}
	return head{math.MaxUint64, cursor}
}

// winsTie compares whole records. A cursor at its end loses.
func (m *merger) winsTie(a, b head) bool {
	x, y := m.cursors[a.cursor].records, m.cursors[b.cursor].records
	return len(x) > 0 && (len(y) == 0 || bytes.Compare(x[:m.size], y[:m.size]) < 0)
}

// build fills in the tree below a node, and returns the winner there.
func (m *merger) build(node int) head {
	if node >= len(m.cursors) {
		return m.headOf(node - len(m.cursors))
	}
	winner, loser := m.build(2*node), m.build(2*node+1)
	if loser.prefix < winner.prefix || loser.prefix == winner.prefix && m.winsTie(loser, winner) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

// fill moves the next records to block, and returns the winner after them.
func (m *merger) fill(block []byte, winner head) (head, error) {
	for ; len(block) > 0; block = block[m.size:] {
		c := &m.cursors[winner.cursor]
		copy(block, c.records[:m.size])
		if c.records = c.records[m.size:]; len(c.records) == 0 {
			if err := m.refill(c); err != nil {
				return winner, err
			}
		}
		winner = m.headOf(winner.cursor)
		for node := (winner.cursor + len(m.losers)) / 2; node > 0; node /= 2 {
			other := m.losers[node]
			// A mask replaces a branch that would be mispredicted half the time.
			swap := 0
			if other.prefix < winner.prefix {
				swap = -1
			}
			if other.prefix == winner.prefix && m.winsTie(other, winner) {
				swap = -1
			}
			prefixes, cursors := (other.prefix^winner.prefix)&uint64(swap), (other.cursor^winner.cursor)&swap
			m.losers[node] = head{other.prefix ^ prefixes, other.cursor ^ cursors}
			winner = head{winner.prefix ^ prefixes, winner.cursor ^ cursors}
		}
	}
	return winner, nil
}

// split returns, for each run, the position up to which its records are among the count smallest of
// all. Of equal records those in earlier runs are the smaller, so any count can be met exactly.
//
// It advances in strides that halve. If the next stride of one run ends in the smallest record, each
// other run has less than a stride before that record, so the step is safe while that many are still
// wanted. That takes about two records from each run for each stride.
func split(runs []run, count int64, size int, read func(pass int, records []byte, at int64) error) ([]int64, error) {
	positions, longest, total := make([]int64, len(runs)), int64(0), int64(0)
	for i, r := range runs {
		positions[i], longest, total = r.from, max(longest, r.to-r.from), total+r.to-r.from
	}
	if count == total {
		for i, r := range runs {
			positions[i] = r.to
		}
		return positions, nil
	}
	ends := make([]byte, len(runs)*size)
	end := func(i int) []byte { return ends[i*size:][:size] }
	var queue []int // It holds the runs with a whole stride left, sorted by the last record of that stride.
	compare := func(a, b int) int { return cmp.Or(bytes.Compare(end(a), end(b)), a-b) }
	enqueue := func(i int, stride int64) error {
		if positions[i]+stride > runs[i].to {
			return nil
		}
		err := read(runs[i].pass, end(i), positions[i]+stride-1)
		place, _ := slices.BinarySearchFunc(queue, i, compare)
		queue = slices.Insert(queue, place, i)
		return err
	}
	for stride := int64(1) << bits.Len64(uint64(longest)) / 2; stride > 0; stride /= 2 {
		needed := stride + int64(len(runs)-1)*(stride-1)
		queue = queue[:0]
		for i := 0; i < len(runs) && count >= needed; i++ {
			if err := enqueue(i, stride); err != nil {
				return nil, err
			}
		}
		for ; count >= needed && len(queue) > 0; count -= stride {
			i := queue[0]
			queue, positions[i] = slices.Delete(queue, 0, 1), positions[i]+stride
			if err := enqueue(i, stride); err != nil {
				return nil, err
			}
		}
	}
	return positions, nil
}
