package protocol

import "math/bits"

// election is an all-reduce by recursive doubling. In step k each rank of the largest power of two
// swaps results with the rank that differs in bit k-1. The ranks beyond it hand their results to a
// partner in step 0, and get the outcome from it in the last step.
type election struct {
	node  *Node
	ranks int

	round, step int
	voted       bool
	result      []byte
	early       []Message // votes of steps and rounds that this rank has not reached
}

// handle takes a vote, this rank's own included. It returns the outcome once that is known.
func (e *election) handle(from int, m Message) (outcome []byte, decided bool, err error) {
	rank, core := e.node.rank, 1<<(bits.Len(uint(e.ranks))-1)
	last := bits.Len(uint(core))
	if from != rank {
		e.early = append(e.early, m)
	} else if e.round, e.result, e.voted, e.step = m.Round, m.Result, true, 0; rank >= core {
		e.vote(rank - core)
		e.step, e.result = last, nil
	}
	for e.voted {
		if e.step > 0 || rank+core < e.ranks {
			theirs, arrived := e.take()
			if !arrived {
				break
			}
			if e.result, err = Merge(e.node.state, e.result, theirs); err != nil {
				return nil, false, err
			}
		}
		if e.step++; e.step < last {
			e.vote(rank ^ 1<<(e.step-1))
			continue
		}
		if rank+core < e.ranks {
			e.vote(rank + core)
		}
		e.voted = false
		return e.result, true, nil
	}
	return nil, false, nil
}

func (e *election) vote(to int) {
	e.node.send(to, Message{Kind: Vote, Round: e.round, Step: e.step, Result: e.result})
}

func (e *election) take() (result []byte, arrived bool) {
	for i, m := range e.early {
		if m.Round == e.round && m.Step == e.step {
			e.early = append(e.early[:i], e.early[i+1:]...)
			return m.Result, true
		}
	}
	return nil, false
}
