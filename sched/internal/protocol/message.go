package protocol

import (
	"encoding/binary"
	"errors"
	"math"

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
)

// Message is what nodes tell each other. Its slices are never changed once it is sent.
type Message struct {
	Kind Kind
	// Round counts from 0.
	Round int
	// Epoch counts a worker's admissions, so that answers from before the latest are known as stale.
	Epoch   int
	Step    int
	Spans   sched.Spans
	Seconds []float64
	Result  []byte
	Log     [][]byte
}

// Append appends the message's bytes. Its Kind travels beside them, as the tag.
func (m Message) Append(b []byte) []byte {
	numbers := func(values ...int) {
		for _, v := range values {
			b = binary.AppendUvarint(b, uint64(v))
		}
	}
	numbers(m.Round, m.Epoch, m.Step, len(m.Spans), len(m.Seconds), len(m.Log))
	for _, span := range m.Spans {
		numbers(span.From, span.Len())
	}
	for _, seconds := range m.Seconds {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(seconds))
	}
	for _, result := range m.Log {
		numbers(len(result))
		b = append(b, result...)
	}
	return append(b, m.Result...)
}

// Decode is the inverse of Append. The message shares memory with b.
func Decode(kind Kind, b []byte) (Message, error) {
	damaged := false
	number := func() int {
		v, size := binary.Uvarint(b)
		if size <= 0 || v > math.MaxInt/2 {
			damaged = true
			return 0
		}
		b = b[size:]
		return int(v)
	}
	take := func(n int) (taken []byte) {
		if n > len(b) {
			damaged = true
			return make([]byte, 8)
		}
		taken, b = b[:n:n], b[n:]
		return taken
	}
	m := Message{Kind: kind, Round: number(), Epoch: number(), Step: number()}
	spans, seconds, results := number(), number(), number()
	for ; spans > 0 && !damaged; spans-- {
		from := number()
		m.Spans = append(m.Spans, sched.Span{From: from, To: from + number()})
	}
	for ; seconds > 0 && !damaged; seconds-- {
		m.Seconds = append(m.Seconds, math.Float64frombits(binary.LittleEndian.Uint64(take(8))))
	}
	for ; results > 0 && !damaged; results-- {
		m.Log = append(m.Log, take(number()))
	}
	if damaged {
		return Message{}, errors.New("a message is damaged; do all ranks run the same build?")
	}
	m.Result = b
	return m, nil
}
