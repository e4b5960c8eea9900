package protocol

import "github.com/gridboost/gridboost/sched"

// site is the doer of a sub-master: a master of its own, which its parent takes for one worker.
type site struct {
	*master
	working bool
	since   float64
}

func (s *site) advance(verdict Message, _ sched.Spans) error {
	// Moves within the site wait for a round in which the parent takes nothing from it.
	if s.strip(verdict.Spans) {
		s.tell(verdict)
	} else {
		verdict.Spans = s.rebalance(false).Sorted()
		s.strip(verdict.Spans)
		s.tell(verdict)
	}
	if err := s.node.apply(verdict.Result); err != nil {
		return err
	}
	s.begin(verdict.Round+1, s.node.state.Plan())
	return nil
}

// release has nothing to do: the site's workers see the same plans and drop their own items.
func (s *site) release(sched.Spans) {}

func (s *site) start(items sched.Spans, kept bool) {
	s.working, s.since = true, s.node.now
	if !kept {
		s.deal(items)
	}
}

// report returns the result and time of the parent's task, once it is finished.
func (s *site) report() (result []byte, seconds []float64, finished bool) {
	if !s.working || !s.finished() {
		return nil, nil, false
	}
	result, s.result, s.working = s.result, nil, false
	return result, []float64{s.node.now - s.since}, true
}
