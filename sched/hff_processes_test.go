package sched

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// timedOnce returns a dealer at the start of the second query over fragments of size items.
func timedOnce(t *testing.T, policy string, size int, seconds []float64, workers []Worker) *Dealer {
	d := begun(t, Config{Policy: policy, Chunk: size, Processes: true}, size*len(seconds), workers)
	for d.Left() > 0 {
		timing := Timing{Spans: d.Next(workers[0])}
		for _, span := range timing.Spans {
			if span.Len() != size {
				t.Fatalf("%v is not one fragment", span)
			}
			timing.Seconds = append(timing.Seconds, seconds[span.From/size])
		}
		d.Observe(timing)
	}
	d.Begin(Spans{{To: size * len(seconds)}}, workers)
	return d
}

func TestBatchesFillTheThreads(t *testing.T) {
	workers := []Worker{{0, 2}, {1, 1}}
	d := timedOnce(t, "hff", 1, []float64{2, 9, 3, 4, 3, 3, 3, 3}, workers)
	if got, want := d.Next(workers[0]), (Spans{{1, 2}, {3, 4}, {2, 3}}); !slices.Equal(got, want) {
		t.Errorf("two threads get %v, want the heaviest and what fits beside it, %v", got, want)
	}
	if got := d.Next(workers[1]); len(got) != 1 {
		t.Errorf("one thread gets %v", got)
	}
	alone := []Worker{{0, 4}}
	got := timedOnce(t, "hff", 1, exampleTimes, alone).Next(alone[0])
	if len(got) != len(exampleTimes) || got[0].From != 4 {
		t.Errorf("a lone worker gets %v, want all with the heaviest first", got)
	}
}

func TestProcessesAreSplitEvenlyAndJoined(t *testing.T) {
	workers := equalWorkers(2)
	d := timedOnce(t, "hff-factor", 16, []float64{1, 1, 1, 1, 90, 6}, workers)
	var got Spans
	for d.Left() > 0 {
		got = append(got, d.Next(workers[0])...)
	}
	// The thesis's formula asks for three parts.
	if want := (Spans{{64, 68}, {68, 72}, {72, 76}, {76, 80}, {80, 96}, {0, 64}}); !slices.Equal(got, want) {
		t.Errorf("dealt %v, want %v", got, want)
	}
}

func TestProcessesDealEachItemOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	for _, policy := range Policies() {
		for range 20 {
			workers, items := equalWorkers(1+random.IntN(4)), 1+random.IntN(300)
			for i := range workers {
				workers[i].Weight = float64(1 + random.IntN(5))
			}
			d := begun(t, Config{Policy: policy, Chunk: random.IntN(9), Processes: true}, items, workers)
			for range 3 {
				dealt := make([]int, items)
				for turn := 0; d.Left() > 0; turn++ {
					w := workers[turn%len(workers)]
					timing := Timing{Worker: w.ID, Spans: d.Next(w)}
					for _, span := range timing.Spans {
						timing.Seconds = append(timing.Seconds, float64(span.Len())/(0.001+random.Float64()))
						for i := span.From; i < span.To; i++ {
							dealt[i]++
						}
					}
					if d.Observe(timing); turn > 10*items {
						t.Fatalf("%s does not finish", policy)
					}
				}
				if slices.Min(dealt) != 1 || slices.Max(dealt) != 1 {
					t.Fatalf("%s deals the items so often: %v", policy, dealt)
				}
				d.Begin(Spans{{To: items}}, workers)
			}
		}
	}
}
