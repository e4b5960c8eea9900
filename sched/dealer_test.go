package sched

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/sched/internal/measure"
)

func equalWorkers(n int) []Worker {
	workers := make([]Worker, n)
	for id := range workers {
		workers[id] = Worker{id, 1}
	}
	return workers
}

func begun(t *testing.T, config Config, items int, workers []Worker) *Dealer {
	t.Helper()
	d, err := NewDealer(config)
	if err != nil {
		t.Fatal(err)
	}
	d.Begin(Spans{{To: items}}, workers)
	return d
}

// inTurn lets the workers ask one after the other, and returns the chunks' sizes and the workers' loads.
func inTurn(d *Dealer, workers []Worker) (sizes, loads []int) {
	loads = make([]int, len(workers))
	for i := 0; d.Left() > 0; i = (i + 1) % len(workers) {
		size := d.Next(workers[i]).Len()
		sizes, loads[i] = append(sizes, size), loads[i]+size
	}
	return sizes, loads
}

func TestLoadsOfThe2009Paper(t *testing.T) {
	for _, test := range []struct {
		config           Config
		chunks, heaviest int
	}{
		{Config{Policy: "static"}, 64, 2121},
		{Config{Policy: "adaptive", Chunk: 2105}, 65, 2121},
		{Config{Policy: "adaptive", Chunk: 2072}, 66, 4144},
	} {
		workers := equalWorkers(64)
		sizes, loads := inTurn(begun(t, test.config, 134736, workers), workers)
		if len(sizes) != test.chunks || slices.Max(loads) != test.heaviest {
			t.Errorf("%+v: %d chunks and a heaviest load of %d", test, len(sizes), slices.Max(loads))
		}
	}
}

func TestEveryPolicyDealsEachItemOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, policy := range Policies() {
		for range 60 {
			items, workers := 1+random.IntN(500), equalWorkers(1+random.IntN(12))
			d := begun(t, Config{Policy: policy, Chunk: random.IntN(3) * random.IntN(40)}, items, workers)
			for round := range 3 {
				var dealt Spans
				for asked := 0; d.Left() > 0; asked++ {
					if asked > 100*items+1000 {
						t.Fatalf("%s keeps back %d items", policy, d.Left())
					}
					w := workers[random.IntN(len(workers))]
					timing := Timing{Worker: w.ID, Spans: d.Next(w)}
					for range timing.Spans {
						timing.Seconds = append(timing.Seconds, float64(random.IntN(3))*random.Float64())
					}
					if timing.Elapsed = measure.Sum(timing.Seconds); len(timing.Spans) > 0 {
						d.Observe(timing)
					}
					dealt = append(dealt, timing.Spans...)
				}
				if !slices.Equal(itemsOf(dealt.Sorted()), itemsOf(Spans{{To: items}})) {
					t.Fatalf("%s dealt %d items as %v in round %d", policy, items, dealt, round+1)
				}
				d.Begin(Spans{{To: items}}, workers)
			}
		}
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	for _, config := range []Config{
		{Policy: "fastest"}, {Chunk: -1}, {Spread: math.NaN()}, {RequestCost: math.Inf(1)},
	} {
		if _, err := NewDealer(config); err == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
}
