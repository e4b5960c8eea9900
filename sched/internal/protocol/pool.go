package protocol

import (
	"slices"

	"github.com/gridboost/gridboost/sched"
)

// Child is a master's record of a worker, or of a sub-master.
type Child struct {
	sched.Worker
	Rank  int
	epoch int
	// A ready child has asked for work. An active one may be given some, and the others rest.
	ready, active, lost bool
	// chunks await their results, oldest first.
	chunks []chunk
	// held is what it keeps from round to round, and seconds its time for that, if it did nothing else.
	held    sched.Spans
	seconds []float64
}

type chunk struct {
	spans sched.Spans
	// kept says that it is what the child held when the round began.
	kept  bool
	since float64
}

// Wants reports whether the child may be given a chunk, if it is to have depth of them at a time.
func (c *Child) Wants(depth int) bool { return c.ready && c.active && len(c.chunks) < depth }

// Pool is a master's workers, and the chunks that they have.
//
// A child answers its chunks in the order in which it got them. A child that is given up loses them all,
// and returns only in a new epoch, so no chunk is both dealt again and answered.
type Pool struct {
	*Endpoint
	// Children starts with the worker on the master's own rank.
	Children []*Child
	// Open counts the chunks that await their results.
	Open int
	// Log has the results of all rounds so far.
	Log [][]byte
	// Target is the number of workers to use from the next round on; zero means all.
	Target int
	// MessageSeconds is the master's time for a request, on which Advice rests.
	MessageSeconds float64

	byRank map[int]*Child
	// newcomer says that a child has become active and has not had its share yet.
	newcomer bool
	adviser  adviser
}

// NewPool returns the pool of the endpoint's rank.
func NewPool(l *Layout, e *Endpoint) *Pool {
	p := &Pool{Endpoint: e, byRank: map[int]*Child{}}
	p.add(e.rank, l.ranks[e.rank].Weight)
	for _, rank := range l.children[e.rank] {
		p.add(rank, l.weight(rank))
	}
	return p
}

func (p *Pool) add(rank int, weight float64) *Child {
	c := &Child{Worker: sched.Worker{ID: len(p.Children), Weight: weight}, Rank: rank, active: true}
	p.Children, p.byRank[rank] = append(p.Children, c), c
	return c
}

// Workers lists the active children.
func (p *Pool) Workers() (workers []sched.Worker) {
	for _, c := range p.Children {
		if c.active {
			workers = append(workers, c.Worker)
		}
	}
	return workers
}

// Fill makes children active up to the target, lowest ranks first. Rank 0 works if it is meant to,
// or if nobody else is left. Those beyond the target stop only if retire is set, which is between rounds.
func (p *Pool) Fill(retire bool) {
	alone := !slices.ContainsFunc(p.Children[1:], func(c *Child) bool { return !c.lost })
	works, size := p.rank != 0 || p.config.MasterWorks || alone, 0
	for _, c := range p.Children {
		wanted := !c.lost && (c.Rank != p.rank || works) && (p.Target == 0 || size < p.Target)
		if wanted {
			size++
			p.newcomer = p.newcomer || !c.active
		}
		c.active = wanted || c.active && !retire
	}
}

// Assign gives a child a chunk of the current round.
func (p *Pool) Assign(c *Child, spans sched.Spans, payload []byte) {
	c.chunks = append(c.chunks, chunk{spans: spans, since: p.Now})
	p.Open++
	p.Send(c.Rank, Message{Kind: Assign, Round: len(p.Log), Epoch: c.epoch, Spans: spans, Result: payload})
}

// Sender returns the child that has sent a Ready or a Request, or nil if the message is stale.
func (p *Pool) Sender(from int, m Message) *Child {
	c := p.byRank[from]
	if c == nil || c.lost || m.Epoch != c.epoch || m.Kind == Request && len(c.chunks) == 0 {
		return nil
	}
	c.ready = true
	return c
}

// Close takes note that the child's oldest chunk is answered, and returns its timing.
func (p *Pool) Close(c *Child, seconds []float64) sched.Timing {
	done := c.chunks[0]
	if c.chunks = slices.Delete(c.chunks, 0, 1); len(c.chunks) > 0 {
		c.chunks[0].since = p.Now
	}
	p.Open--
	p.adviser.count(seconds)
	return sched.Timing{Worker: c.ID, Spans: done.spans, Seconds: seconds, Elapsed: p.Now - done.since}
}

// Announce sends a round's verdict to all children, and adds its result to the log.
func (p *Pool) Announce(verdict Message) {
	p.router.announce(verdict, p.Children)
	p.Send(p.rank, verdict)
	p.Log = append(p.Log, verdict.Result)
}

// Lose gives a child up, and returns its record as it was, or nil if there is no such child to lose.
func (p *Pool) Lose(rank int) *Child {
	c := p.byRank[rank]
	if c == nil || c.lost || rank == p.rank {
		return nil
	}
	former := *c
	p.Open -= len(c.chunks)
	*c = Child{Worker: c.Worker, Rank: rank, epoch: c.epoch, lost: true}
	p.Fill(false)
	return &former
}

// Admit takes in a new rank, or one that was given up. It reports whether the pool has changed.
func (p *Pool) Admit(rank int, weight float64) bool {
	c := p.byRank[rank]
	switch {
	case c == nil:
		c = p.add(rank, weight)
	case !c.lost:
		return false
	}
	c.lost, c.active = false, false
	c.epoch++
	p.Send(rank, Message{Kind: Admit, Epoch: c.epoch, Log: slices.Clip(p.Log)})
	p.Fill(false)
	return true
}
