package sched

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/sched/internal/measure"
)

// runs writes k chunks of size c in a row as cxk.
func runs(sizes []int) string {
	var words []string
	for len(sizes) > 0 {
		k := 1
		for k < len(sizes) && sizes[k] == sizes[0] {
			k++
		}
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%dx%d", sizes[0], k), "x1"))
		sizes = sizes[k:]
	}
	return strings.Join(words, " ")
}

func TestChunkSequences(t *testing.T) {
	equal, unequal := equalWorkers(4), []Worker{{0, 3}, {1, 3}, {2, 1}, {3, 1}}
	for _, test := range []struct {
		config  Config
		workers []Worker
		want    string
	}{
		{Config{Policy: "ss"}, equal, "1x1000"},
		{Config{Policy: "fsc", RequestCost: 0.1}, equal, "10x100"},
		{Config{Policy: "fsc"}, equal[:1], "1000"},
		{Config{Policy: "gss"}, equal, "250 188 141 106 79 59 45 33 25 19 14 11 8 6 4 3x2 2 1x4"},
		{Config{Policy: "gss", Chunk: 100}, equal, "250 188 141 106 100x3 15"},
		{Config{Policy: "tss"}, equal, "125 117 109 101 93 85 77 69 61 53 45 37 28"},
		{Config{Policy: "fac"}, equal, "229x4 9x4 5x4 3x4 2x4 1x8"},
		{Config{Policy: "fac", Spread: 1e-15}, equal, "250x4"},
		{Config{Policy: "fac2"}, equal, "125x4 63x4 31x4 16x4 8x4 4x4 2x4 1x4"},
		{Config{Policy: "wf"}, equal, "125x4 63x4 32x4 16x4 8x4 4x4 2x4"},
		{Config{Policy: "wf"}, unequal, "188x2 63x2 95x2 32x2 48x2 16x2 24x2 8x2 12x2 4x2 6x2 2x2 3 1"},
		{Config{Policy: "awf"}, equal, "125x4 63x4 31x4 16x4 8x4 4x4 2x4 1x4"},
	} {
		if sizes, _ := inTurn(begun(t, test.config, 1000, test.workers), test.workers); runs(sizes) != test.want {
			t.Errorf("%+v\ngot  %s\nwant %s", test.config, runs(sizes), test.want)
		}
	}
}

func TestAdaptiveWeights(t *testing.T) {
	// An item takes 1, 1, 3 and 3 s of computing, and 3 s on all workers with the messages.
	for policy, want := range map[string]string{
		"awf": "188x2 63x2", "awf-b": "188x2 63x2", "awf-c": "188 153 42 39",
		"awf-d": "125x4", "awf-e": "125 110 96 84",
	} {
		workers := equalWorkers(4)
		d := begun(t, Config{Policy: policy}, 0, workers)
		for id, perItem := range []float64{1, 1, 3, 3} {
			d.Observe(Timing{Worker: id, Spans: Spans{{To: 10}}, Seconds: []float64{10 * perItem}, Elapsed: 30})
		}
		d.Begin(Spans{{To: 1000}}, workers)
		if sizes, _ := inTurn(d, workers); runs(sizes[:4]) != want {
			t.Errorf("%s: got %s, want %s", policy, runs(sizes[:4]), want)
		}
	}
	var h measure.History
	h.Add(10, 10)
	if h.Add(40, 10); h.Speed() != 30.0/90 {
		t.Errorf("the later measurement does not count twice: speed %v", h.Speed())
	}
}

func TestAdaptiveFactoring(t *testing.T) {
	workers := equalWorkers(4)
	for id, want := range map[int]int{0: 312, 2: 156} { // 311.7 and 155.9
		d := begun(t, Config{Policy: "af"}, 4000, workers)
		if probe := d.Next(workers[id]).Len(); probe != 1 {
			t.Errorf("the first chunk has %d items", probe)
		}
		for id, mean := range []float64{1, 1, 2, 2} {
			for _, seconds := range []float64{mean / 2, mean, 3 * mean / 2} {
				d.Observe(Timing{Worker: id, Spans: Spans{{To: 1}}, Seconds: []float64{seconds}})
			}
		}
		if d.left = 1000; d.Next(workers[id]).Len() != want {
			t.Errorf("worker %d got %d items, want %d", id, 1000-d.left, want)
		}
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// The times fit every figure of the thesis's example.
var exampleTimes = []float64{10, 1, 4, 3, 40, 6, 4, 4, 3, 5}

// secondQuery returns the times of the chunks that follow a first deal of the example, and their makespan.
func secondQuery(t *testing.T, policy string) (chunks []float64, spans int, makespan float64) {
	const size = 100
	workers := equalWorkers(5)
	d := begun(t, Config{Policy: policy, Chunk: size}, size*len(exampleTimes), workers)
	for _, seconds := range exampleTimes {
		d.Observe(Timing{Spans: d.Next(workers[0]), Seconds: []float64{seconds}})
	}
	d.Begin(Spans{{To: size * len(exampleTimes)}}, workers)
	loads := make([]float64, len(workers))
	for d.Left() > 0 {
		first, seconds := slices.Index(loads, slices.Min(loads)), 0.0
		for _, span := range d.Next(workers[first]) {
			seconds, spans = seconds+exampleTimes[span.From/size]*float64(span.Len())/size, spans+1
		}
		chunks, loads[first] = append(chunks, seconds), loads[first]+seconds
	}
	return chunks, spans, slices.Max(loads)
}

func TestHeaviestFragmentsFirst(t *testing.T) {
	chunks, _, makespan := secondQuery(t, "hff")
	if !slices.Equal(chunks, []float64{40, 10, 6, 5, 4, 4, 4, 3, 3, 1}) || makespan != 40 {
		t.Errorf("hff dealt %v, which took %v", chunks, makespan)
	}
	near(t, "the number of parts", partsNeeded(40, 11.49, 16, 5), 3.635, 0.001)
	near(t, "the slowest of five", 16*partsNeeded(8, 11.49, 16, 5), 26.167, 0.001)
	chunks, spans, makespan := secondQuery(t, "hff-factor")
	if spans != 13 || len(chunks) > 9 || slices.Max(chunks) > 16 || makespan != 17 {
		t.Errorf("hff-factor dealt %d fragments as %v, which took %v", spans, chunks, makespan)
	}
}

func TestForgottenTimesAreNotUsed(t *testing.T) {
	workers := equalWorkers(2)
	d := begun(t, Config{Policy: "hff", Chunk: 5}, 10, workers)
	d.Observe(Timing{Spans: d.Next(workers[0]), Seconds: []float64{1}})
	d.Observe(Timing{Spans: d.Next(workers[0]), Seconds: []float64{9}})
	d.Forget()
	d.Begin(Spans{{To: 10}}, workers)
	if first := d.Next(workers[0]); first[0].From != 0 {
		t.Errorf("the first chunk is %v", first)
	}
}
