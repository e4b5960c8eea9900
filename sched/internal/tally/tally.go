// Package tally is a job for testing the runtime. It fails if a round misses an item or counts
// one twice, and its digest depends on every result.
package tally

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// Job goes through a list of plans.
type Job struct {
	Plans []protocol.Plan
	// Digest sums up the rounds applied so far.
	Digest uint64
	// Kept has the items that were worked on in a round that keeps them, and not released since.
	Kept  map[int]bool
	round int
}

// New returns a job at its first round.
func New(plans []protocol.Plan) *Job { return &Job{Plans: plans, Kept: map[int]bool{}} }

// Steady is the plans of a job like boosting: the same items in every round, and kept.
func Steady(items, rounds int) []protocol.Plan {
	plans := make([]protocol.Plan, rounds)
	for i := range plans {
		plans[i] = protocol.Plan{Items: items, Same: i > 0, Keep: true, RoundsLeft: rounds - i}
	}
	return plans
}

// Expected is the digest at the end of an undisturbed job.
func Expected(plans []protocol.Plan) uint64 {
	j := New(plans)
	for !j.Plan().Done {
		result, _ := j.Work(sched.Spans{{To: j.Plan().Items}})
		_ = j.Apply(result) // The result has every item once, so this cannot fail.
	}
	return j.Digest
}

// Round is the number of results applied.
func (j *Job) Round() int { return j.round }

// Plan implements farm.Job.
func (j *Job) Plan() protocol.Plan {
	if j.round == len(j.Plans) {
		return protocol.Plan{Done: true}
	}
	return j.Plans[j.round]
}

func (j *Job) worth(item int) uint64 {
	x := (j.Digest + uint64(item) + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

// Work implements farm.Job.
func (j *Job) Work(items sched.Spans) ([]byte, error) {
	var sum uint64
	for _, span := range items {
		for item := span.From; item < span.To; item++ {
			if sum += j.worth(item); j.Plan().Keep {
				j.Kept[item] = true
			}
		}
	}
	return binary.LittleEndian.AppendUint64(nil, sum), nil
}

// Merge implements farm.Job.
func (*Job) Merge(a, b []byte) ([]byte, error) {
	return binary.LittleEndian.AppendUint64(nil, number(a)+number(b)), nil
}

func number(result []byte) uint64 {
	return binary.LittleEndian.Uint64(slices.Concat(result, make([]byte, 8)))
}

// Apply implements farm.Job.
func (j *Job) Apply(result []byte) error {
	var sum uint64
	for item := range j.Plan().Items {
		sum += j.worth(item)
	}
	if sum != number(result) || j.Plan().Done {
		return fmt.Errorf("round %d did not count each of its items once", j.round+1)
	}
	j.Digest, j.round = j.Digest*31+sum, j.round+1
	return nil
}

// Release implements farm.Job.
func (j *Job) Release(items sched.Spans) {
	for _, span := range items {
		for item := span.From; item < span.To; item++ {
			delete(j.Kept, item)
		}
	}
}
