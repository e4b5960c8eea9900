package extsort

import (
	"bytes"
	"math"
	"slices"
)

// mergeRange is a later pass's work: it writes the pass's file from one position up to another.
func (j *job) mergeRange(from, to int64, out target, r *result) error {
	size := j.Input.RecordSize
	for group := range slices.Chunk(j.runs, r.Step.FanIn) {
		first, end := max(from, group[0].from), min(to, group[len(group)-1].to)
		if first >= end {
			continue
		}
		least := (len(group) + 1) * max(leastRead, size)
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

// contestant is a cursor with the prefix of its next record.
type contestant struct {
	prefix uint64
	cursor int
}

// merger is a tree of losers: each inner node keeps the cursor that lost the match there.
type merger struct {
	in      reader
	size    int
	cursors []cursor
	losers  []contestant
}

// merge writes the part of the merged group that belongs between two positions, and returns its checksum.
func (m *merger) merge(group []run, from, to int64, memory []byte, out target) (sum uint64, err error) {
	if err := m.aim(group, from, to); err != nil {
		return 0, err
	}
	buffers := len(m.cursors) + 1
	length := max(min(len(memory)/buffers, longestRead)/m.size, 1) * m.size
	if len(memory) < buffers*length { // the pass was begun with more memory
		memory = make([]byte, buffers*length)
	}
	for i := range m.cursors {
		m.cursors[i].buffer = memory[(i+1)*length:][:length]
		if err := m.refill(&m.cursors[i]); err != nil {
			return 0, err
		}
	}
	m.losers = make([]contestant, len(m.cursors))
	for winner := m.play(1); from < to; from += int64(length / m.size) {
		block := memory[:min(int64(length), (to-from)*int64(m.size))]
		if winner, err = m.fill(block, winner); err != nil {
			return 0, err
		}
		sum += checksum(block, m.size)
		if err := out.writeAt(block, from*int64(m.size)); err != nil {
			return 0, err
		}
	}
	return sum, nil
}

// aim makes a cursor for each run that has records for the part.
func (m *merger) aim(group []run, from, to int64) error {
	starts, err := split(group, from-group[0].from, m.size, m.in.read)
	if err != nil {
		return err
	}
	ends, err := split(group, to-group[0].from, m.size, m.in.read)
	if err != nil {
		return err
	}
	for i, r := range group {
		if starts[i] > ends[i] {
			return errDamaged
		}
		if starts[i] < ends[i] {
			m.cursors = append(m.cursors, cursor{unread: run{r.pass, starts[i], ends[i]}})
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

func (m *merger) enter(cursor int) contestant {
	if records := m.cursors[cursor].records; len(records) > 0 {
		return contestant{prefix(records[:m.size]), cursor}
	}
	return contestant{math.MaxUint64, cursor}
}

// winsTie compares whole records. A cursor at its end loses.
func (m *merger) winsTie(a, b contestant) bool {
	x, y := m.cursors[a.cursor].records, m.cursors[b.cursor].records
	return len(x) > 0 && (len(y) == 0 || bytes.Compare(x[:m.size], y[:m.size]) < 0)
}

// play holds the first matches below a node, and returns their winner.
func (m *merger) play(node int) contestant {
	if node >= len(m.cursors) {
		return m.enter(node - len(m.cursors))
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if loser.prefix < winner.prefix || loser.prefix == winner.prefix && m.winsTie(loser, winner) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

// fill moves the next records to block, and returns the winner after them.
func (m *merger) fill(block []byte, winner contestant) (contestant, error) {
	for ; len(block) > 0; block = block[m.size:] {
		c := &m.cursors[winner.cursor]
		copy(block, c.records[:m.size])
		if c.records = c.records[m.size:]; len(c.records) == 0 {
			if err := m.refill(c); err != nil {
				return winner, err
			}
		}
		winner = m.enter(winner.cursor)
		for node := (winner.cursor + len(m.losers)) / 2; node > 0; node /= 2 {
			rival := m.losers[node]
			// A mask instead of a branch, which would be mispredicted half the time.
			swap := 0
			if rival.prefix < winner.prefix {
				swap = -1
			}
			if rival.prefix == winner.prefix && m.winsTie(rival, winner) {
				swap = -1
			}
			prefixes, cursors := (rival.prefix^winner.prefix)&uint64(swap), (rival.cursor^winner.cursor)&swap
			m.losers[node] = contestant{rival.prefix ^ prefixes, rival.cursor ^ cursors}
			winner = contestant{winner.prefix ^ prefixes, winner.cursor ^ cursors}
		}
	}
	return winner, nil
}
