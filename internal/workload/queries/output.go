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

// commandOutput is the output of one command.
type commandOutput struct {
	sched.Span
	size int64
	// content is the output itself, or its SHA-256 if it was spilled to the work folder.
	content []byte
}

// spilled can tell by the sizes, because an output no longer than a hash is never spilled.
func (p commandOutput) spilled() bool { return p.size != int64(len(p.content)) }

// append writes four uvarints and the content. Checkpoints hold this form, so later releases must read it.
func (p commandOutput) append(to []byte) []byte {
	for _, n := range []int64{int64(p.From), int64(p.To), p.size, int64(len(p.content))} {
		to = binary.AppendUvarint(to, uint64(n))
	}
	return append(to, p.content...)
}

var errDamaged = errors.New("the list of a query's outputs is damaged")

// decodeOutputs returns the outputs in the order of their items.
func decodeOutputs(result []byte) (outputs []commandOutput, err error) {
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
		items := sched.Span{From: int(numbers[0]), To: int(numbers[1])}
		outputs = append(outputs, commandOutput{items, int64(numbers[2]), result[:length]})
		result = result[length:]
	}
	slices.SortFunc(outputs, func(a, b commandOutput) int { return a.From - b.From })
	return outputs, nil
}

// Output is a finished job. Call Clear once it is safely written, and otherwise Abandon.
type Output struct {
	Record *farm.Record
	// Items counts the fragments or units, and Commands those whose output is used.
	Items, Commands int
	// DataHash identifies the command, the queries and the files.
	DataHash string

	job *job
}

// Write writes the commands' outputs: query by query, and in the order of the fragments.
func (o *Output) Write(w io.Writer) error {
	for _, result := range o.job.results {
		outputs, err := decodeOutputs(result)
		if err != nil {
			return err
		}
		for _, p := range outputs {
			if err := o.job.Spill.copy(w, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// Clear removes the work folder, and the checkpoint too if that refers to files in the folder.
func (o *Output) Clear() error {
	if o.job.spilled {
		return o.job.Spill.Folder.RemoveWithCheckpoint(o.job.checkpoints.Path)
	}
	return o.job.Spill.Folder.Remove()
}

// Abandon removes the work folder unless a checkpoint needs it. It does nothing after Clear.
func (o *Output) Abandon() { o.job.Spill.abandon(o.job.checkpoints) }
