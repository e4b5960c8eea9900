package protocol_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/tally"
)

// cluster runs nodes in a random order that keeps only what comm promises: each link is a queue.
type cluster struct {
	random *rand.Rand
	layout *protocol.Layout
	plans  []protocol.Plan
	ranks  []*rank
	links  []*link
	now    float64
	log    [][]byte // Rank 0 has applied these results.
	// onSend, if set, sees each message once for each receiver.
	onSend func(from, to int, m protocol.Message)
}

type link struct {
	from, to  int
	broadcast bool
	queue     []protocol.Message
}

type rank struct {
	*cluster
	number   int
	node     *protocol.Node
	job      *tally.Job
	perItem  float64
	work     sched.Spans
	working  bool
	itemized bool
	frozen   bool // A frozen rank is dead or stalled.
}

func newCluster(
	random *rand.Rand, config protocol.Config, places []protocol.Rank, plans []protocol.Plan,
) (*cluster, error) {
	layout, err := protocol.NewLayout(config, places)
	c := &cluster{random: random, layout: layout, plans: plans}
	for err == nil && len(c.ranks) < len(places) {
		c.add()
	}
	return c, err
}

func (c *cluster) add() *rank {
	r := &rank{cluster: c, number: len(c.ranks), job: tally.New(c.plans), perItem: 1 + 3*c.random.Float64()}
	r.node = protocol.NewNode(c.layout, r.number, r.job, r)
	c.ranks = append(c.ranks, r)
	return r
}

func (c *cluster) start(log [][]byte) error {
	c.log = slices.Clone(log)
	for _, r := range c.ranks {
		if err := r.start(log); err != nil {
			return err
		}
	}
	return nil
}

func (r *rank) start(log [][]byte) error {
	for _, result := range log {
		if err := r.job.Apply(result); err != nil {
			return err
		}
	}
	return r.node.Start(r.now, log)
}

func (c *cluster) post(from, to int, broadcast bool, m protocol.Message) {
	if c.onSend != nil {
		c.onSend(from, to, m)
	}
	m, err := protocol.Decode(m.Kind, m.Append(nil))
	if err != nil {
		panic(err)
	}
	i := slices.IndexFunc(c.links, func(l *link) bool {
		return l.from == from && l.to == to && l.broadcast == broadcast
	})
	if i < 0 {
		i, c.links = len(c.links), append(c.links, &link{from: from, to: to, broadcast: broadcast})
	}
	c.links[i].queue = append(c.links[i].queue, m)
}

func (r *rank) Send(to int, m protocol.Message) { r.post(r.number, to, false, m) }

func (r *rank) Broadcast(m protocol.Message) {
	for to := 1; to < len(r.ranks); to++ {
		r.post(r.number, to, true, m)
	}
}

func (r *rank) Work(items sched.Spans, itemized bool) {
	if r.working {
		panic("a rank was given two tasks at once")
	}
	r.work, r.working, r.itemized = slices.Clone(items), true, itemized
}

func (r *rank) Applied(result []byte) {
	if r.number == 0 {
		r.log = append(r.log, result)
	}
}

func (r *rank) finish() error {
	result, _ := r.job.Work(r.work)
	seconds := []float64{r.perItem * float64(r.work.Len())}
	if r.itemized {
		seconds = nil
		for _, span := range r.work {
			seconds = append(seconds, r.perItem*float64(span.Len()*(1+span.From%3)))
		}
	}
	r.working = false
	return r.node.Worked(r.now, result, seconds)
}

// step lets one thing happen, if anything can. heard is told of a message to rank 0 before it arrives.
func (c *cluster) step(heard func(from int) error) (moved bool, err error) {
	var choices []func() error
	for _, r := range c.ranks {
		if r.working && !r.frozen {
			choices = append(choices, r.finish)
		}
	}
	for _, l := range c.links {
		if len(l.queue) == 0 || c.ranks[l.to].frozen {
			continue
		}
		choices = append(choices, func() error {
			m := l.queue[0]
			if l.queue = l.queue[1:]; l.to == 0 && heard != nil {
				if err := heard(l.from); err != nil {
					return err
				}
			}
			return c.ranks[l.to].node.Receive(c.now, l.from, m)
		})
	}
	if len(choices) == 0 {
		return false, nil
	}
	c.now += c.random.Float64()
	return true, choices[c.random.IntN(len(choices))]()
}

func (c *cluster) run() (err error) {
	for moved := true; moved && err == nil; {
		moved, err = c.step(nil)
	}
	return err
}

// check reports a rank that has not come to the right end, or that has lost track of what it keeps.
func (r *rank) check() error {
	switch {
	case !r.node.Done():
		return fmt.Errorf("rank %d hangs in round %d", r.number, r.node.Round()+1)
	case r.job.Digest != tally.Expected(r.plans):
		return fmt.Errorf("rank %d has another result", r.number)
	case len(r.job.Kept) != r.node.Held():
		return fmt.Errorf("rank %d keeps %d items and holds %d", r.number, len(r.job.Kept), r.node.Held())
	}
	return nil
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomPlans mixes rounds that keep their items with rounds that have new ones, or none.
func randomPlans(random *rand.Rand) (plans []protocol.Plan) {
	for range 1 + random.IntN(3) {
		phase := tally.Steady(pick(random, 0, 1, 3, 40, 301), 1+random.IntN(14))
		keep := random.IntN(4) > 0
		for i := range phase {
			phase[i].Keep = keep
		}
		plans = append(plans, phase...)
	}
	return plans
}

func randomPlaces(random *rand.Rand) []protocol.Rank {
	places := make([]protocol.Rank, 1+random.IntN(10))
	for i := range places {
		places[i] = protocol.Rank{Site: pick(random, "a", "b", "c"), Weight: pick(random, 1.0, 1, 4)}
	}
	return places
}

func randomConfig(random *rand.Rand) protocol.Config {
	return protocol.Config{
		Sched:       sched.Config{Policy: pick(random, sched.Policies()...), Chunk: pick(random, 0, 0, 7, 1000)},
		Topology:    pick(random, protocol.Master, protocol.Tree, protocol.Elect, protocol.Space),
		MasterWorks: random.IntN(2) == 0,
	}
}
