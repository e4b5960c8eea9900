package protocol

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/sched"
)

// Kind is what a message is for.
type Kind uint8

const (
	// Ready is a worker's first request for a chunk.
	Ready Kind = iota + 1
	// Request carries the Result and Seconds of the worker's oldest open chunk, and asks for another.
	Request
	// Assign carries a chunk in Spans. A task queue puts the tasks themselves in Result.
	Assign
	// Verdict ends a round with its Result. Whoever holds any of Spans must give them up.
	Verdict
	// Admit starts a new Epoch for a worker that is new or was given up. Log has all results so far.
	Admit
	// Vote carries a partial Result at one Step of an election.
	Vote
	// Take asks the shared space for a message to the sender, and removes it.
	Take
	// Read asks the shared space for the verdict of a round, and leaves it there for the other workers.
	Read
	// Collect asks for the merged result of the chunks that were deferred. It is answered like a chunk.
	Collect
	// Offer carries the best Result so far of a worker, or of a sub-master's workers, to its master.
	Offer
	// Bound carries the best Result so far of a site to its workers.
	Bound
	// Join asks a master to admit a worker whose sub-master is lost. Work is its weight.
	Join
	// Leave tells that sub-master, in case it lives, that the worker has gone.
	Leave
)

// Message is what nodes tell each other. Its slices are never changed once it is sent.
type Message struct {
	Kind Kind
	// Round counts from 0.
	Round int
	// Epoch counts a worker's admissions, so that answers from before the latest are known as stale.
	Epoch int
	// Step is that of an election in a Vote, and the kind of chunk in an Assign.
	Step int
	// Workers and Idle count those under the sender that had kept items and that had none.
	// Work is the seconds that they computed in all.
	Workers, Idle int
	Work          float64
	Spans         sched.Spans
	Seconds       []float64
	Result        []byte
	Log           [][]byte
}

// Codec turns messages into bytes and back. It cuts the slices of short messages from larger blocks,
// so that a round allocates next to nothing.
type Codec struct {
	bytes   slab.Slab[byte]
	seconds slab.Slab[float64]
	scratch []byte
}

// Encode returns the message's bytes. Its Kind travels beside them, as the tag.
func (c *Codec) Encode(m Message) []byte {
	b := c.scratch[:0]
	for _, v := range [...]int{m.Round, m.Epoch, m.Step, m.Workers, m.Idle, len(m.Spans), len(m.Seconds), len(m.Log)} {
		b = binary.AppendUvarint(b, uint64(v))
	}
	b = binary.LittleEndian.AppendUint64(b, math.Float64bits(m.Work))
	for _, span := range m.Spans {
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(span.From)), uint64(span.Len()))
	}
	for _, seconds := range m.Seconds {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(seconds))
	}
	size := len(m.Result)
	for _, result := range m.Log {
		b, size = binary.AppendUvarint(b, uint64(len(result))), size+len(result)
	}
	c.scratch = b
	b = append(c.bytes.Take(len(b) + size)[:0], b...)
	for _, result := range m.Log {
		b = append(b, result...)
	}
	return append(b, m.Result...)
}

// Decode is the inverse of Encode. The message shares memory with b.
func (c *Codec) Decode(kind Kind, b []byte) (Message, error) {
	r := reader{rest: b}
	m := Message{Kind: kind, Round: r.number(), Epoch: r.number(), Step: r.number()}
	m.Workers, m.Idle = r.number(), r.number()
	spans, seconds, results := r.count(), r.count(), r.count()
	m.Work = r.float()
	for range spans {
		from := r.number()
		m.Spans = append(m.Spans, sched.Span{From: from, To: from + r.number()})
	}
	m.Seconds = c.seconds.Take(seconds)
	for i := range m.Seconds {
		m.Seconds[i] = r.float()
	}
	sizes := make([]int, results)
	for i := range sizes {
		sizes[i] = r.count()
	}
	for _, size := range sizes {
		m.Log = append(m.Log, r.take(size))
	}
	if m.Result = r.rest; r.damaged {
		return Message{}, errors.New("a message is damaged; do all ranks run the same build?")
	}
	return m, nil
}

// reader returns zeros once the message has run out.
type reader struct {
	rest    []byte
	damaged bool
}

func (r *reader) number() int {
	v, size := binary.Uvarint(r.rest)
	if size <= 0 || v > math.MaxInt/2 {
		r.damaged = true
		return 0
	}
	r.rest = r.rest[size:]
	return int(v)
}

// count is a number of things that follow, each of a byte or more.
func (r *reader) count() int {
	n := r.number()
	r.damaged = r.damaged || n > len(r.rest)
	return min(n, len(r.rest))
}

func (r *reader) take(n int) (taken []byte) {
	if n > len(r.rest) {
		r.damaged = true
		return make([]byte, n)
	}
	taken, r.rest = r.rest[:n:n], r.rest[n:]
	return taken
}

func (r *reader) float() float64 { return math.Float64frombits(binary.LittleEndian.Uint64(r.take(8))) }
