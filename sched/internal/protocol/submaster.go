package protocol

import "github.com/gridboost/gridboost/sched"

// submaster is an executor that has workers of its own. Its parent takes them all for one worker.
type submaster struct {
	*master
	// uplink is the worker that the parent sees.
	uplink  *worker
	working bool
	since   float64
}

func (s *submaster) advance(verdict Message, _ sched.Spans) error {
	// Moves among the children wait for a round in which the parent takes nothing from them.
	if !s.strip(verdict.Spans) {
		verdict.Spans = s.replan()
	}
	s.Announce(verdict)
	if err := s.Apply(verdict.Result); err != nil {
		return err
	}
	s.begin(s.state.Plan())
	return nil
}

// release has nothing to do, as the children see the same plans and drop their own items.
func (s *submaster) release(sched.Spans) {}

func (s *submaster) start(items sched.Spans, kept bool) {
	s.working, s.since = true, s.Now
	if !kept {
		s.deal(items)
	}
}

// answerIfDue reports whether it has answered the parent's chunk.
func (s *submaster) answerIfDue() (bool, error) {
	if !s.working || !s.finished() {
		return false, nil
	}
	result := s.result
	s.result, s.working = nil, false
	return true, s.uplink.finish(result, []float64{s.Now - s.since})
}
