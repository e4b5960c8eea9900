package protocol

import "github.com/gridboost/gridboost/sched"

// root is the master on rank 0, which ends rounds.
type root struct {
	*master
	// elected says that the round ends by an election, in which the root only takes note of the outcome.
	elected bool
	// rest is the items that wait until the sample has been timed.
	rest sched.Spans
}

func (r *root) next() {
	plan := r.state.Plan()
	continued := continues(r.plan, plan)
	if r.elected = continued && r.router.elects(); r.elected || plan.Done {
		r.plan = plan
		return
	}
	r.begin(plan)
	switch size := r.sampleSize(); {
	case continued || plan.Items == 0:
	case size == 0:
		r.deal(sched.Spans{{To: plan.Items}})
	default:
		r.rest, r.collecting = sched.Spans{{From: size, To: plan.Items}}, false
		r.split(sample, sched.Spans{{To: size}})
	}
}

// concludeIfDue reports whether it has ended the round, or has more to say on this rank.
func (r *root) concludeIfDue() (bool, error) {
	if !r.collecting && r.finished() {
		r.collecting = true
		r.deal(r.rest)
	}
	if r.collect(); r.plan.Done || r.elected || !r.finished() {
		r.passOn(0)
		return len(r.local) > 0, nil
	}
	verdict := Message{Kind: Verdict, Round: len(r.Log), Result: r.result}
	if r.EndRound(r.plan); !r.router.elects() {
		verdict.Spans = r.replan()
	}
	// The verdict leaves first, so that all ranks apply it side by side.
	r.Announce(verdict)
	return true, r.advance(verdict.Result)
}

// accept ends a round with the outcome of its election.
func (r *root) accept(verdict Message) error {
	r.Send(r.rank, verdict)
	r.Log = append(r.Log, nil)
	return r.advance(verdict.Result)
}

func (r *root) advance(result []byte) error {
	if err := r.Apply(result); err != nil {
		return err
	}
	r.next()
	return nil
}
