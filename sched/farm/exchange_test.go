package farm_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/tally"
	"github.com/gridboost/gridboost/sched/sim"
)

// search is a BoundSharer and a Preparer that finds the item of least cost in each round, and hardly allocates.
type search struct {
	plans    []farm.Plan
	round    int
	exchange farm.Exchange
	results  slab.Slab[byte]
	// step is how long an item takes.
	step        time.Duration
	neverOffers bool

	// bounds counts the calls of Work that have heard of a better result than their own.
	bounds int
	// prepared and worked have the arguments of Prepare and Work in round 1.
	prepared []int
	worked   []sched.Spans
}

func (s *search) cost(item int) uint64 {
	x := uint64(s.round<<32+item+1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

func (s *search) Plan() farm.Plan {
	if s.round == len(s.plans) {
		return farm.Plan{Done: true}
	}
	return s.plans[s.round]
}

func (s *search) ShareBounds(exchange farm.Exchange) bool {
	s.exchange = exchange
	return true
}

func itemsOf(spans sched.Spans) (items []int) {
	for _, span := range spans {
		for item := span.From; item < span.To; item++ {
			items = append(items, item)
		}
	}
	return items
}

func (s *search) Prepare(items sched.Spans) error {
	for _, item := range itemsOf(items) {
		if time.Sleep(s.step); s.round == 0 {
			s.prepared = append(s.prepared, item)
		}
		s.exchange(nil)
	}
	return nil
}

func (s *search) Work(items sched.Spans) (best []byte, _ error) {
	if s.round == 0 {
		s.worked = append(s.worked, slices.Clone(items))
	}
	var bound []byte
	for _, span := range items {
		for item := span.From; item < span.To; item++ {
			var offer []byte
			if time.Sleep(s.step); best == nil || s.cost(item) < binary.BigEndian.Uint64(best) {
				best = binary.BigEndian.AppendUint64(s.results.Take(8)[:0], s.cost(item))
				if !s.neverOffers && (bound == nil || bytes.Compare(best, bound) < 0) {
					offer = best
				}
			}
			if bound = s.exchange(offer); bound != nil && binary.BigEndian.Uint64(bound) == 0 {
				return nil, fmt.Errorf("round %d has an empty bound", s.round+1)
			}
		}
	}
	if bound != nil && bytes.Compare(bound, best) < 0 {
		s.bounds++
		return nil, nil // A bound of another round, or one whose result never arrives, would now fail Apply.
	}
	return best, nil
}

func (*search) Merge(a, b []byte) ([]byte, error) {
	if bytes.Compare(b, a) < 0 {
		return b, nil
	}
	return a, nil
}

func (s *search) Apply(result []byte) error {
	least := s.cost(0)
	for item := range s.Plan().Items {
		least = min(least, s.cost(item))
	}
	if s.round++; len(result) != 8 || binary.BigEndian.Uint64(result) != least {
		return fmt.Errorf("round %d has missed the best item", s.round)
	}
	return nil
}

func (*search) Release(sched.Spans) {}

func (n *nested) searches() []*search {
	jobs := make([]*search, len(n.comms))
	for rank := range jobs {
		jobs[rank] = &search{plans: n.plans, step: 100 * time.Microsecond}
	}
	n.newJob = func(rank int) farm.Job { return jobs[rank] }
	return jobs
}

func TestAPreparerGetsEachItemOnceAndThenOneWork(t *testing.T) {
	for _, l := range short.Or([]layout{{ranks: 4}, twoSites}, []layout{{ranks: 4}, oneSite, twoSites}) {
		inBubble(t, "", l, func(t *testing.T, n *nested) {
			jobs := n.searches()
			n.run(t.Context())
			n.finished(t)
			var all []int
			for rank, job := range jobs {
				slices.Sort(job.prepared)
				worked := itemsOf(slices.Concat(job.worked...).Sorted())
				if len(job.worked) > 1 || !slices.Equal(job.prepared, worked) {
					t.Errorf("rank %d prepared %v and worked on %v", rank, job.prepared, job.worked)
				}
				all = append(all, job.prepared...)
			}
			if slices.Sort(all); !slices.Equal(all, itemsOf(sched.Spans{{To: nestedItems}})) {
				t.Errorf("%d items were prepared, or not each once", len(all))
			}
		})
	}
}

func TestBoundsReachTheWorkers(t *testing.T) {
	for _, l := range []layout{{ranks: 6}, oneSite, twoSites} {
		for _, mute := range short.Or([]int{2}, []int{0, 2, 3}) {
			inBubble(t, fmt.Sprint("no offer from ", mute), l, func(t *testing.T, n *nested) {
				jobs, helped := n.searches(), 0
				jobs[mute].neverOffers = true
				n.run(t.Context())
				n.finished(t)
				for _, job := range jobs {
					helped += min(job.bounds, 1)
				}
				if helped < l.ranks/2 {
					t.Errorf("only %d workers have had a bound", helped)
				}
			})
		}
	}
}

// A rank that dies may have offered the round's best result, for which the others have dropped their own.
func TestBoundsOutliveTheirRanks(t *testing.T) {
	for _, victim := range []int{1, 2, 3} {
		inBubble(t, fmt.Sprint("rank ", victim), twoSites, func(t *testing.T, n *nested) {
			n.searches()
			n.config.Survive = true
			offers := 0
			n.sent = func(from, to, _ int, kind protocol.Kind) {
				if to == 0 && kind == protocol.Offer {
					t.Errorf("rank %d expects a bound from another site", from)
				}
				if from == victim && (kind == protocol.Offer || kind == protocol.Bound) {
					if offers++; offers == 4 {
						n.comms[victim].Kill()
					}
				}
			}
			n.run(t.Context())
			n.finished(t, victim)
		})
	}
}

func searchApp(items, rounds int) farm.App {
	plans := tally.Steady(items, rounds)
	return farm.App{
		Load: func([]farm.Place) ([][]byte, error) { return nil, nil },
		Open: func([][]byte, farm.Place) (farm.Job, error) { return &search{plans: plans}, nil },
	}
}

func execute(t *testing.T, platform sim.Platform, config farm.Config, app farm.App) (record *farm.Record) {
	t.Helper()
	err := sim.Execute(platform, func(c comm.Comm) error {
		own, err := farm.Run(t.Context(), c, config, app)
		if c.Rank() == 0 {
			record = own
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func TestASiteBehindASlowLinkEndsUpIdle(t *testing.T) {
	platform := sim.Platform{
		Groups:  []sim.Group{{Site: "near", Workers: 4}, {Site: "far", Workers: 6}},
		Latency: 1e-6, SiteLatency: 0.2,
	}
	// The far site is in time for its share of round 1 only if that takes long.
	config, told := farm.Config{}, ""
	for rank := 1; rank <= platform.Workers(); rank++ {
		config.Slow = append(config.Slow,
			farm.Slowdown{Rank: rank, Factor: 1e4, From: 1}, farm.Slowdown{Rank: rank, Factor: 1, From: 2})
	}
	config.Notice = func(text string) { told = text }
	record := execute(t, platform, config, searchApp(2000, short.Or(250, 1000)))
	for _, w := range record.Workers {
		if w.Site == "far" && w.Items > 0 {
			t.Errorf("rank %d ends with %d items", w.Rank, w.Items)
		}
	}
	if record.Idle < 6 || !strings.Contains(told, "of 10 workers are idle") {
		t.Errorf("%d workers are idle, and the user was told %q", record.Idle, told)
	}
}

func TestASteadyRoundHardlyAllocates(t *testing.T) {
	const first, last = 200, 700
	for _, workers := range short.Or([]int{0, 2}, []int{0, 2, 20}) {
		var before, after runtime.MemStats
		app, round := searchApp(400, last+1), 0
		app.Progress = func(float64) error {
			switch round++; round {
			case first:
				runtime.ReadMemStats(&before)
			case last:
				runtime.ReadMemStats(&after)
			}
			return nil
		}
		if workers > 0 {
			execute(t, sim.Platform{Groups: []sim.Group{{Workers: workers}}, Latency: 1e-6}, farm.Config{}, app)
		} else if _, err := farm.Run(t.Context(), local.New(1)[0], farm.Config{Threads: 1}, app); err != nil {
			t.Fatal(err)
		}
		if each := float64(after.Mallocs-before.Mallocs) / (last - first) / float64(workers+1); each >= 1 {
			t.Errorf("with %d workers, a rank allocates %.2f times in a round", workers, each)
		}
	}
}
