package protocol

import (
	"slices"

	"github.com/gridboost/gridboost/sched"
)

// Child is a master's record of a worker, or of a sub-master.
type Child struct {
	sched.Worker
	Rank int
	// workers counts the child and all that answer to it.
	workers int
	epoch   int
	// A ready child has asked for work. An active one may be given some, and the others rest.
	// An idle one rests because it would make the rounds longer.
	ready, active, lost, idle bool
	// chunks await their answers, oldest first. Deferred has the items that no Collect has asked for yet.
	chunks   []chunk
	deferred sched.Spans
	// held is what it keeps from round to round, and seconds its time for that, if it did nothing else.
	held    sched.Spans
	seconds []float64
	// offered says that it has sent its first bound of the round.
	offered bool
	// speed is that on its latest sample, in items a second.
	speed float64
	cost  cost
}

// chunk is items whose answer is awaited.
type chunk struct {
	kind  chunkKind
	spans sched.Spans
	since float64
}

type chunkKind uint8

const (
	// A dealt chunk is answered with its result.
	dealt chunkKind = iota
	// A kept chunk is what the child held when the round began.
	kept
	// A deferred chunk is answered without a result, which a later collected chunk brings.
	deferred
	collected
	// A sample is a deferred chunk by which the child's speed is measured.
	sample
)

func (k chunkKind) defers() bool { return k == deferred || k == sample }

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
	// Working and Idle count the workers below this master that had kept items in the latest round, and that had none.
	Working, Idle int

	byRank map[int]*Child
	// newcomer says that a child has become active and has not had its share yet.
	newcomer bool
	adviser  adviser
}

// NewPool returns the pool of the endpoint's rank.
func NewPool(e *Endpoint) *Pool {
	p := &Pool{Endpoint: e, byRank: map[int]*Child{}}
	p.add(Subtree{e.rank, 1, e.Own})
	for _, child := range e.Children {
		p.add(child)
	}
	return p
}

func (p *Pool) add(s Subtree) *Child {
	worker := sched.Worker{ID: len(p.Children), Weight: s.Weight}
	c := &Child{Worker: worker, Rank: s.Rank, workers: s.Workers, active: true}
	p.Children, p.byRank[s.Rank] = append(p.Children, c), c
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
	works, size := p.rank != 0 || p.MasterWorks || alone, 0
	for _, c := range p.Children {
		wanted := !c.lost && !c.idle && (c.Rank != p.rank || works) && (p.Target == 0 || size < p.Target)
		if wanted {
			size++
			p.newcomer = p.newcomer || !c.active
		}
		c.active = wanted || c.active && !retire
	}
}

// Assign gives a child a chunk of the current round.
func (p *Pool) Assign(c *Child, spans sched.Spans, payload []byte) {
	p.await(c, dealt, spans)
	p.Send(c.Rank, Message{Kind: Assign, Round: len(p.Log), Epoch: c.epoch, Spans: spans, Result: payload})
}

func (p *Pool) await(c *Child, kind chunkKind, spans sched.Spans) {
	c.chunks = append(c.chunks, chunk{kind, spans, p.Now})
	p.Open++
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
	if done.kind != collected {
		p.adviser.count(seconds)
	}
	return sched.Timing{Worker: c.ID, Spans: done.spans, Seconds: seconds, Elapsed: p.Now - done.since}
}

// Announce sends a round's verdict to all children, and adds its result to the log.
func (p *Pool) Announce(verdict Message) {
	p.router.announce(verdict, p.Children)
	p.Send(p.rank, verdict)
	if !p.PointToPoint { // Nobody can be admitted, so only the log's length matters.
		verdict.Result = nil
	}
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
	*c = Child{Worker: c.Worker, Rank: rank, workers: c.workers, epoch: c.epoch, lost: true}
	for _, other := range p.Children {
		other.idle = false
	}
	p.Fill(false)
	return &former
}

// Admit takes in a new rank, or one that was given up. It reports whether the pool has changed.
func (p *Pool) Admit(s Subtree) bool {
	c := p.byRank[s.Rank]
	switch {
	case c == nil:
		c = p.add(s)
	case !c.lost:
		return false
	}
	c.lost, c.active = false, false
	p.newEpoch(c)
	p.Fill(false)
	return true
}

func (p *Pool) newEpoch(c *Child) {
	c.epoch++
	p.Send(c.Rank, Message{Kind: Admit, Epoch: c.epoch, Log: slices.Clip(p.Log)})
}
