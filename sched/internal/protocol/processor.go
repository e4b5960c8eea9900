package protocol

import (
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// processor is the executor that works on this rank.
//
// The items of each deferred chunk are either merged into folded or listed in prepared, until they are collected.
type processor struct {
	*Endpoint
	worker   *worker
	itemized bool
	// applies is false where a master on this rank applies the verdicts.
	applies bool

	kind     chunkKind
	folded   []byte
	prepared sched.Spans
	// due says that the chunk needs no work, and is to be answered at once.
	due bool
}

func (p *processor) advance(verdict Message, released sched.Spans) error {
	if p.release(released); p.applies {
		return p.Apply(verdict.Result)
	}
	return nil
}

func (p *processor) release(items sched.Spans) {
	if len(items) > 0 {
		p.state.Release(items)
	}
}

func (*processor) occupied() bool { return false }

func (p *processor) restart(missed [][]byte) error {
	if p.folded, p.prepared = nil, nil; p.applies {
		return p.applyAll(missed)
	}
	return nil
}

func (p *processor) start(kind chunkKind, items sched.Spans) {
	itemized := p.itemized || kind == sample
	if p.kind = kind; kind == collected {
		items, p.prepared = p.prepared, nil
	}
	switch {
	case len(items) == 0:
		p.due = true
	case kind.defers() && p.worker.plan.Keep && p.effects.Prepare(items, itemized):
		p.prepared = append(p.prepared, items...)
	default:
		p.effects.Work(items, itemized)
	}
}

// worked answers the chunk.
func (p *processor) worked(result []byte, seconds []float64) (err error) {
	answer := Message{Result: result, Seconds: seconds, Workers: 1, Work: measure.Sum(seconds)}
	switch p.due = false; p.kind {
	case deferred, sample:
		p.folded, err = Merge(p.state, p.folded, result)
		answer.Result = nil
	case collected:
		answer.Result, err = Merge(p.state, p.folded, result)
		p.folded = nil
	}
	if err != nil {
		return err
	}
	return p.worker.finish(answer)
}
