// Package comm is the message passing that gridboost needs, as one small interface.
// Package mpi implements it between processes and package local inside one.
package comm

import (
	"errors"
	"time"
)

// Tag tells kinds of message apart. Senders choose tags from 0 to MaxTag.
type Tag int

const (
	// MaxTag is the highest tag that Send accepts.
	MaxTag Tag = 9999
	// AnyTag makes Recv match every tag, Broadcast included.
	AnyTag Tag = -1
	// Broadcast is the tag under which Recv delivers what rank 0 passed to Bcast.
	Broadcast Tag = -2
)

// AnyRank makes Recv match every sender.
const AnyRank = -1

var (
	// ErrDeadline is returned by Recv when its deadline passes without a message.
	ErrDeadline = errors.New("no message before the deadline")
	// ErrWoken is returned by Recv after a call to Wake.
	ErrWoken = errors.New("woken before a message came")
	// ErrAbandoned is returned on closing a job that only Abort can end, as a rank will not take part.
	ErrAbandoned = errors.New("a rank was given up")
)

// Message is one received message. The receiver must not change Data.
type Message struct {
	From int
	Tag  Tag
	Data []byte
}

// Wait says how long Recv waits, and how it trades latency for processor time.
// The zero value waits for ever and cheaply.
type Wait struct {
	_ struct{} // This makes literals name their fields.

	// Deadline ends the wait, unless it is zero. With a past deadline, Recv still polls once.
	Deadline time.Time
	// Spin is how long to poll without sleeping at first.
	Spin time.Duration
	// Nap is the longest sleep between polls after that; zero means a millisecond.
	Nap time.Duration
}

// Comm connects the ranks of one job. One goroutine makes all calls but Wake.
//
// Messages from one sender to one receiver arrive in the order sent, and so do broadcasts,
// but the two kinds may overtake each other. Messages may have any size.
type Comm interface {
	// Rank is this member's number, from 0 to Size()-1.
	Rank() int
	// Size is the number of ranks.
	Size() int
	// Send returns without waiting for the receiver. The caller must not change data afterwards.
	Send(to int, tag Tag, data []byte) error
	// Bcast is like Send to every other rank. Only rank 0 may call it.
	Bcast(data []byte) error
	// Recv returns the earliest message that matches from and tag.
	Recv(from int, tag Tag, wait Wait) (Message, error)
	// Wake makes the current Recv, or else the next one that would wait, return ErrWoken.
	// Any goroutine may call it.
	Wake()
	// Abort ends the job on all ranks with the given exit status. It need not return.
	Abort(status int)
}

// Elastic is a Comm whose ranks may fail or be added. Messages to a failed rank vanish, and Bcast is not to be used.
type Elastic interface {
	Comm
	// Spawn starts more ranks of this program, numbered from Size on. Only rank 0 may call it, and
	// only rank 0 can exchange messages with them. It may take seconds, and may start fewer if it fails.
	Spawn(ranks int) error
	// Abandon says that a rank, which may be this one, will not take part in closing the job.
	Abandon(rank int)
	// Recovers reports whether the job goes on when a rank's process ends.
	Recovers() bool
}
