package protocol

import (
	"math/bits"
	"slices"
)

// election is an all-reduce by recursive doubling. In step k each rank of the largest power of two
// swaps results with the rank that differs in bit k-1. The ranks beyond it hand their results to a
// partner in step 0, and get the outcome from it in the last step.
//
// Every rank votes in every elected round, even if it holds no items, and gets one vote at each of its steps.
type election struct {
	star
	round, step int
	voted       bool
	result      []byte
	// early has the votes of steps and rounds that this rank has not reached.
	early []Message
}

func newElection(e *Endpoint) router { return &election{star: star{tree{e}}} }

func (*election) elects() bool { return true }

// receive turns the votes of a round, this rank's own among them, into one Vote with the outcome.
func (e *election) receive(from int, m Message) (err error) {
	core := 1 << (bits.Len(uint(e.Ranks)) - 1)
	last, hasPartner := bits.Len(uint(core)), e.rank+core < e.Ranks
	switch {
	case m.Kind != Vote:
		return e.deliver(from, m)
	case from != e.rank:
		e.early = append(e.early, m)
	default:
		e.round, e.result, e.voted, e.step = m.Round, m.Result, true, 0
		if e.rank >= core {
			e.vote(e.rank - core)
			e.step, e.result = last, nil
		}
	}
	for e.voted {
		if e.step > 0 || hasPartner {
			i := slices.IndexFunc(e.early, func(m Message) bool { return m.Round == e.round && m.Step == e.step })
			if i < 0 {
				break
			}
			if e.result, err = Merge(e.state, e.result, e.early[i].Result); err != nil {
				return err
			}
			e.early = slices.Delete(e.early, i, i+1)
		}
		if e.step++; e.step < last {
			e.vote(e.rank ^ 1<<(e.step-1))
			continue
		}
		if hasPartner {
			e.vote(e.rank + core)
		}
		e.voted = false
		return e.deliver(e.rank, Message{Kind: Vote, Round: e.round, Result: e.result})
	}
	return nil
}

func (e *election) vote(to int) {
	e.send(to, Message{Kind: Vote, Round: e.round, Step: e.step, Result: e.result})
}
