package protocol

import (
	"slices"

	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// submaster is an executor that has workers of its own. Its parent takes them all for one worker.
//
// It answers a deferred chunk as soon as that is dealt, so that its workers need not wait for the next.
// It answers a sample when its workers have, and any other chunk only when
// all that it was ever given is merged.
type submaster struct {
	*master
	// uplink is the worker that the parent sees, and own the one that works on this rank.
	uplink, own *worker

	working bool
	chunk   chunk
	times   slab.Slab[float64]
}

func (s *submaster) advance(verdict Message, _ sched.Spans) error {
	for i := range s.moves {
		s.moves[i].spans, _ = s.moves[i].spans.Without(verdict.Spans)
	}
	// Moves among the children wait for a round in which the parent takes nothing from them.
	if len(verdict.Spans) == 0 || !s.strip(verdict.Spans) {
		verdict.Spans = s.replan()
	}
	s.Announce(verdict)
	if err := s.Apply(verdict.Result); err != nil {
		return err
	}
	s.collecting = false
	s.begin(s.state.Plan())
	return nil
}

// release has nothing to do, as the children see the same plans and drop their own items.
func (s *submaster) release(sched.Spans) {}

// occupied holds the uplink back, as a new epoch must not apply results while this rank works.
func (s *submaster) occupied() bool { return s.own.busy }

// restart passes a new epoch on to the children, who drop all that they hold.
func (s *submaster) restart(missed [][]byte) error {
	if err := s.applyAll(missed); err != nil {
		return err
	}
	s.Log = slices.Concat(s.Log, missed)
	s.dealer.Drop()
	s.Open, s.plan, s.collecting = 0, Plan{}, false
	for _, c := range s.Children {
		if !c.lost {
			c.ready, c.chunks, c.deferred = false, nil, nil
			s.newEpoch(c)
		}
	}
	s.begin(s.state.Plan())
	return nil
}

func (s *submaster) start(kind chunkKind, items sched.Spans) {
	s.working, s.chunk, s.collecting = true, chunk{kind, items, s.Now}, !kind.defers()
	switch kind {
	case sample:
		s.split(sample, items)
	case dealt, deferred:
		if s.completed == 0 && s.Open == 0 {
			s.dealtAt = s.Now
		}
		s.deal(items)
	}
}

// answerIfDue reports whether it has answered the parent's chunk, or has more to say on this rank.
func (s *submaster) answerIfDue() (bool, error) {
	s.collect()
	if !s.working || s.dealer.Left() > 0 || (s.collecting || s.chunk.kind == sample) && !s.finished() {
		s.passOn(s.uplink.parent)
		err := s.uplink.proceed()
		return len(s.local) > 0, err
	}
	answer := Message{Seconds: s.times.Take(1)}
	switch s.working = false; {
	case s.collecting:
		answer.Seconds[0] = s.Now - s.chunk.since
		answer.Result, answer.Work, answer.Workers, answer.Idle = s.result, s.work, s.Working, s.Idle
		s.result, s.collecting = nil, false
	case s.chunk.kind == sample:
		answer.Seconds[0] = float64(s.chunk.spans.Len()) / measure.Sum(s.speeds())
	case s.completed > 0 && !s.scheduler.splits():
		// The chunk is not finished yet, so its time is estimated from the children's speed so far.
		answer.Seconds[0] = (s.Now - s.dealtAt) * float64(s.chunk.spans.Len()) / float64(s.completed)
	default:
		answer.Seconds = nil
	}
	return true, s.uplink.finish(answer)
}
