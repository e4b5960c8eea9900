package queries

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// piece is the output of one command.
type piece struct {
	sched.Span
	size int64
	// content is the output itself, or the SHA-256 of one that lies in the spool.
	content []byte
}

// Outputs no longer than a hash are never spooled, so the sizes tell the two kinds apart.
func (p piece) spooled() bool { return p.size != int64(len(p.content)) }

// append writes the form that checkpoints hold, which every later release must read.
func (p piece) append(to []byte) []byte {
	for _, n := range []int64{int64(p.From), int64(p.To), p.size, int64(len(p.content))} {
		to = binary.AppendUvarint(to, uint64(n))
	}
	return append(to, p.content...)
}

var errDamaged = errors.New("the list of a query's outputs is damaged")

// decodePieces returns them in the order of their items.
func decodePieces(result []byte) (pieces []piece, err error) {
	for len(result) > 0 {
		var numbers [4]uint64
		for i := range numbers {
			var n int
			if numbers[i], n = binary.Uvarint(result); n <= 0 {
				return nil, errDamaged
			}
			result = result[n:]
		}
		length := numbers[3]
		if length > uint64(len(result)) || length != numbers[2] && length != sha256.Size {
			return nil, errDamaged
		}
		pieces = append(pieces, piece{sched.Span{From: int(numbers[0]), To: int(numbers[1])}, int64(numbers[2]), result[:length]})
		result = result[length:]
	}
	slices.SortFunc(pieces, func(a, b piece) int { return a.From - b.From })
	return pieces, nil
}

// Output is a finished job. Call Clear once it is safely written, and otherwise Abandon.
type Output struct {
	Record *farm.Record
	// Items counts the fragments or units, and Commands those whose output is used.
	Items, Commands int
	// DataHash identifies the command, the queries and the files.
	DataHash string

	results     [][]byte
	spooled     bool
	spool       *spool
	checkpoints farm.Checkpoints
}

// Write writes the commands' outputs: query by query, and in the order of the fragments.
func (o *Output) Write(w io.Writer) error {
	for _, result := range o.results {
		pieces, err := decodePieces(result)
		if err != nil {
			return err
		}
		for _, p := range pieces {
			if p.spooled() {
				err = o.spool.copy(w, p)
			} else {
				_, err = w.Write(p.content)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Clear removes the spool, and with it a checkpoint that would be of no use without.
func (o *Output) Clear() error {
	if o.spooled {
		return o.spool.Folder.RemoveWithCheckpoint(o.checkpoints.Path)
	}
	return o.spool.Folder.Remove()
}

// Abandon removes the spool unless a checkpoint needs it. It does nothing after Clear.
func (o *Output) Abandon() { o.spool.abandon(o.checkpoints) }
