package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

const ample = 1 << 32

// allOptions lists the options for a loss. Reference uses neither memory nor vectors.
func (d *table) allOptions(loss simd.Loss) []Options {
	options := []Options{{Loss: loss, Method: Reference, ISA: simd.Go, Threads: 3}}
	for _, method := range []Method{Auto, Fine, Scan} {
		whole := Measure(d.Examples(), d.Features(), d.Features(), Options{Method: method}).Prepared
		for _, isa := range simd.Available() {
			for _, threads := range []int{1, 3} {
				for _, memory := range []int64{0, whole * 2 / 3, ample} {
					opts := Options{Loss: loss, Method: method, ISA: isa, Threads: threads, Memory: memory}
					options = append(options, opts)
				}
			}
		}
	}
	return options
}

// harness puts the same rounds to several searchers, and holds them against brute force.
type harness struct {
	*table
	t         *testing.T
	options   []Options
	searchers []*Searcher
	rounds    int
	bounded   [finest + 1]int // how many bounds were checked, by form
}

func newHarness(t *testing.T, d *table, options ...Options) *harness {
	h := &harness{table: d, t: t, options: options}
	for _, opts := range options {
		h.searchers = append(h.searchers, NewSearcher(d.source(), opts))
	}
	return h
}

func (h *harness) round(weights []int32, chunks ...[]int32) answer {
	h.t.Helper()
	h.rounds++
	want, least := h.bruteForce(h.options[0].Loss, weights, slices.Concat(chunks...))
	for i, s := range h.searchers {
		s.SetWeights(weights)
		cut := Constant
		for _, chunk := range chunks {
			cut = s.Search(chunk)
			if err := h.checkBounds(s, chunk, least); err != nil {
				h.t.Fatalf("round %d, %+v: %v", h.rounds, h.options[i], err)
			}
		}
		if got := h.answerOf(cut); got != want {
			h.t.Fatalf("round %d, %+v: found %+v, want %+v", h.rounds, h.options[i], got, want)
		}
	}
	return want
}

// eachLoss runs a test for every loss. Under -short, which is for emulation, the tests take turns with them.
func eachLoss(t *testing.T, name string, test func(t *testing.T, loss simd.Loss, random *rand.Rand)) {
	for i, loss := range losses {
		if testing.Short() && i != len(name)%len(losses) {
			continue
		}
		t.Run(fmt.Sprintf("%s/loss=%d", name, loss), func(t *testing.T) {
			t.Parallel()
			test(t, loss, rand.New(rand.NewPCG(uint64(loss), uint64(len(name)))))
		})
	}
}

func TestAllOptionsAgreeWithBruteForce(t *testing.T) {
	sizes := [][2]int{{1, 1}, {2, 3}, {25, 17}, {127, 33}, {128, 1}, {129, 513}, {131, 511}, {3011, 11}, {3011, 13}}
	if testing.Short() {
		sizes = [][2]int{{2, 3}, {127, 5}, {129, 17}}
	}
	for _, size := range sizes {
		eachLoss(t, fmt.Sprintf("%dx%d", size[0], size[1]), func(t *testing.T, loss simd.Loss, random *rand.Rand) {
			d := newTable(random, size[0], size[1], 1, true)
			h := newHarness(t, d, d.allOptions(loss)...)
			for kind := range weightKinds {
				weights := d.arbitrary(random, kind)
				best := h.round(weights, d.all)
				if kind < 3 {
					h.round(d.boosted(weights, best), d.all)
				}
			}
			h.round(make([]int32, d.Examples()), d.all)
		})
	}
}

// pruningOptions are the options that prune, which is where state carries over between rounds.
func pruningOptions(loss simd.Loss) (options []Options) {
	for i, isa := range simd.Available() {
		options = append(options, Options{Loss: loss, ISA: isa, Threads: 1 + i%2, Memory: ample})
	}
	for _, method := range []Method{Fine, Scan} {
		options = append(options, Options{Loss: loss, Method: method, ISA: simd.Available()[0], Memory: ample})
	}
	return options
}

// The first rounds of a new searcher use bins for certain: a long run may have fallen back to the scan.
func TestFreshSearchersOnSmallTables(t *testing.T) {
	eachLoss(t, "small", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		for range effort(120) {
			d := newTable(random, 100+random.IntN(200), 1+random.IntN(3*handfulFeatures), 2*random.Float64(), true)
			h := newHarness(t, d, pruningOptions(loss)...)
			for range 3 {
				h.round(d.arbitrary(random, random.IntN(weightKinds)), d.all)
			}
		}
	})
}

func effort(n int) int {
	if testing.Short() {
		return n / 20
	}
	return n
}

func TestExamplesBeyondSixteenBits(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	d := newTable(rand.New(rand.NewPCG(5, 6)), 70001, 9, 1, true)
	eachLoss(t, "70001", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		options := pruningOptions(loss)
		for _, isa := range simd.Available()[1:] {
			options = append(options, Options{Loss: loss, Method: Scan, ISA: isa, Memory: ample})
		}
		h, weights := newHarness(t, d, options...), d.arbitrary(random, 0)
		for range 3 {
			weights = d.boosted(weights, h.round(weights, d.all))
		}
		clear(weights[:1<<16])
		h.round(weights, d.all)
	})
}

func TestFeaturesComeAndGoInChunks(t *testing.T) {
	eachLoss(t, "chunks", func(t *testing.T, loss simd.Loss, random *rand.Rand) {
		d := newTable(random, 203, 1700, 1.5, true)
		options := pruningOptions(loss)
		for _, opts := range []Options{options[0], options[len(options)-1]} {
			opts.Threads, opts.Memory = 3, Measure(d.Examples(), d.Features(), 1024, opts).Prepared
			options = append(options, opts)
		}
		h, weights := newHarness(t, d, options...), d.arbitrary(random, 0)
		for round := range effort(40) {
			// Some features sit the round out, and only some of those are released.
			features := slices.Concat(d.all[round*97%len(d.all):], d.all[:round*97%len(d.all)])
			if round%3 == 2 {
				random.Shuffle(len(features), func(i, j int) { features[i], features[j] = features[j], features[i] })
			}
			absent := random.IntN(len(features)) * (round % 2)
			for _, s := range h.searchers {
				s.Release(features[:random.IntN(absent+1)])
			}
			chunks := slices.Collect(slices.Chunk(features[absent:], []int{60, 512, 700, 2000}[random.IntN(4)]))
			chunks = slices.Insert(chunks, random.IntN(len(chunks)+1), nil)
			if weights = d.boosted(weights, h.round(weights, chunks...)); round%5 == 4 {
				weights = d.arbitrary(random, random.IntN(3))
			}
		}
	})
}

func TestCompareIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for trial := range effort(6000) {
		// Small tallies, scaled up, tie in many ways. One step away they differ by less than a float64 shows.
		scale := []int64{1, 1 << 25, 30000001}[trial%3]
		total := Tally{(2 + random.Int64N(12)) * scale, (2 + random.Int64N(12)) * scale}
		draw := func() Tally {
			if trial%2 == 0 {
				return Tally{total.Pos/2 + random.Int64N(3) - 1, total.Neg/2 + random.Int64N(3) - 1}
			}
			return Tally{random.Int64N(total.Pos/scale+1) * scale, random.Int64N(total.Neg/scale+1) * scale}
		}
		a, b := draw(), draw()
		for _, loss := range losses {
			got, want := Objective{Loss: loss, Total: total}.Compare(a, b), exactOrder(loss, total, a, b)
			if got != want {
				t.Fatalf("loss %d of %v: %v against %v gives %d, want %d", loss, total, a, b, got, want)
			}
		}
	}
}
