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
	random     *rand.Rand
	layout     *protocol.Layout
	codec      protocol.Codec
	plans      []protocol.Plan
	ranks      []*rank
	links      []*link
	now        float64
	log        [][]byte // Rank 0 has applied these results.
	canPrepare bool
	// bounded counts the chunks that have ended with a bound.
	bounded int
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
	prepares bool
	// offers is how many more the rank may make in this chunk, and parent is its master at present.
	offers, parent int
	frozen         bool // A frozen rank is dead or stalled.
}

func newCluster(
	random *rand.Rand, config protocol.Config, places []protocol.Rank, plans []protocol.Plan,
) (*cluster, error) {
	layout, err := protocol.NewLayout(config, places)
	c := &cluster{random: random, layout: layout, plans: plans, canPrepare: random.IntN(2) == 0}
	for err == nil && len(c.ranks) < len(places) {
		c.add()
	}
	return c, err
}

func (c *cluster) add() *rank {
	r := &rank{cluster: c, number: len(c.ranks), job: tally.New(c.plans), perItem: 1 + 3*c.random.Float64()}
	position := c.layout.Position(r.number)
	if r.node = protocol.NewNode(position, sharingJob{r.job, r}, r); r.number > 0 {
		r.parent = position.Ancestors[0]
	}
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
	m, err := c.codec.Decode(m.Kind, c.codec.Encode(m))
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

func (r *rank) Send(to int, m protocol.Message) {
	if m.Kind == protocol.Join {
		r.parent = to
	}
	r.post(r.number, to, false, m)
}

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
	r.prepares, r.offers = false, r.random.IntN(3)
}

func (r *rank) Prepare(items sched.Spans, itemized bool) bool {
	if r.canPrepare {
		r.Work(items, itemized)
		r.prepares = true
	}
	return r.canPrepare
}

// sharingJob adds bounds to the tally job. A bound is two bytes: its round, and a loss.
type sharingJob struct {
	*tally.Job
	rank *rank
}

func (j sharingJob) Merge(a, b []byte) ([]byte, error) {
	switch {
	case len(a) != 2 && len(b) != 2:
		return j.Job.Merge(a, b)
	case len(a) != len(b) || int(a[0]) != j.Round() || a[0] != b[0]:
		return nil, fmt.Errorf("rank %d merges %v and %v in round %d", j.rank.number, a, b, j.Round())
	}
	return []byte{a[0], min(a[1], b[1])}, nil
}

func (j sharingJob) Apply(result []byte) error {
	if j.rank.working {
		return fmt.Errorf("rank %d applies a result while it works", j.rank.number)
	}
	return j.Job.Apply(result)
}

func (r *rank) offer() error {
	r.offers--
	_, err := r.node.Offer(r.now, []byte{byte(r.job.Round()), byte(r.random.IntN(256))})
	return err
}

func (r *rank) Applied(result []byte) {
	if r.number == 0 {
		r.log = append(r.log, result)
	}
}

func (r *rank) finish() error {
	if bound, _ := r.node.Bound(); bound != nil {
		if r.bounded++; int(bound[0]) != r.job.Round() {
			return fmt.Errorf("rank %d has a bound of round %d in round %d", r.number, bound[0], r.job.Round())
		}
	}
	result, _ := r.job.Work(r.work)
	if r.prepares {
		result = nil
	}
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

// step lets one thing happen, if anything can. heard is told of a message before it arrives.
func (c *cluster) step(heard func(from, to int) error) (moved bool, err error) {
	var choices []func() error
	for _, r := range c.ranks {
		if r.working && !r.frozen {
			if choices = append(choices, r.finish); r.offers > 0 {
				choices = append(choices, r.offer)
			}
		}
	}
	for _, l := range c.links {
		if len(l.queue) == 0 || c.ranks[l.to].frozen {
			continue
		}
		choices = append(choices, func() error {
			m := l.queue[0]
			if l.queue = l.queue[1:]; heard != nil {
				if err := heard(l.from, l.to); err != nil {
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
		phase := tally.Steady(pick(random, 0, 1, 3, 40, 301, 301), 1+random.IntN(14))
		keep, grain := random.IntN(4) > 0, pick(random, 0, 1, 4)
		for i := range phase {
			phase[i].Keep, phase[i].Grain = keep, grain
		}
		plans = append(plans, phase...)
	}
	return plans
}

func randomPlaces(random *rand.Rand) []protocol.Rank {
	places := make([]protocol.Rank, 1+random.IntN(pick(random, 10, 10, 30)))
	sites, hosts := 1+random.IntN(3), pick(random, 1, 3, 12)
	for i := range places {
		site, host := fmt.Sprint(random.IntN(sites)), fmt.Sprint(random.IntN(hosts))
		places[i] = protocol.Rank{Site: site, Host: host, Weight: pick(random, 1.0, 1, 4)}
	}
	return places
}

func randomConfig(random *rand.Rand) protocol.Config {
	if random.IntN(2) == 0 {
		return protocol.Config{Topology: protocol.Auto, MasterWorks: random.IntN(2) == 0}
	}
	return protocol.Config{
		Sched:       sched.Config{Policy: pick(random, sched.Policies()...), Chunk: pick(random, 0, 0, 7, 1000)},
		Topology:    pick(random, protocol.Auto, protocol.Master, protocol.Tree, protocol.Elect, protocol.Space),
		MasterWorks: random.IntN(2) == 0,
	}
}
