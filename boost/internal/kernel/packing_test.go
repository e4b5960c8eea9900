package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// countingSource counts the features that are computed, for one thread.
type countingSource struct {
	*table
	computed int
}

func (c *countingSource) Values(feature int, dst []float32) {
	c.computed++
	c.table.Values(feature, dst)
}

// A worker is dealt chunks, loses some, and gains others. Its blocks follow, and no feature is prepared twice.
func TestFeaturesAreCodedOnceAndRepacked(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	d := newTable(random, 161, 2400, 1.5, true)
	for _, opts := range pruningOptions(simd.Error) {
		opts.Threads = 1
		source, h := &countingSource{table: d}, newHarness(t, d, opts)
		s := NewSearcher(source, opts)
		h.searchers[0], s.fallback.scanTime = s, 1 // With a time for the scan, no trial sorts features.
		weights, held, dealt := d.arbitrary(random, 0), []int32(nil), 0
		for _, change := range []int{2100, -2070, 40, 190, 60, -300} {
			s.SetWeights(weights)
			if change < 0 {
				random.Shuffle(len(held), func(i, j int) { held[i], held[j] = held[j], held[i] })
				s.Release(held[len(held)+change:])
				held = held[:len(held)+change]
			} else {
				s.Search(held)
				added := d.all[dealt:][:change]
				for chunk := range slices.Chunk(added, 37) {
					s.Prepare(chunk)
				}
				if dealt += change; formOf(s) != sorted && source.computed-s.Survivors() != dealt {
					t.Fatalf("%+v: Prepare coded %d of %d features", opts, source.computed-s.Survivors(), dealt)
				}
				s.Search(added)
				held = append(held, added...)
			}
			for range 1 + effort(20) {
				h.keepForms()
				s.recoding = recodeSchedule{}
				weights = d.boosted(weights, h.round(weights, held))
			}
			if coded := source.computed - s.Survivors(); formOf(s) != sorted && coded != dealt {
				t.Fatalf("%+v: %d features were coded %d times", opts, dealt, coded)
			}
			used, least := opts.Memory-s.store.spare, formOf(s).bytesFor(d.Examples(), len(held))
			if !testing.Short() && used > 2*least {
				t.Errorf("%+v: %d features take %d bytes, but fit in %d", opts, len(held), used, least)
			}
		}
	}
}

func TestPendingFeaturesCanBeReleased(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 5))
	d := newTable(random, 161, 100, 1.5, true)
	h, weights := newHarness(t, d, d.allOptions(simd.Error)...), d.arbitrary(random, 0)
	for _, s := range h.searchers {
		s.SetWeights(weights)
		s.Prepare(d.all[:70])
		s.Release(d.all[50:])
		s.Prepare(d.all[40:60])
	}
	h.round(weights, d.all[:45], d.all[55:])
}

func TestRoundsDoNotAllocate(t *testing.T) {
	for features, method := range map[int]Method{simd.TileWidth + 14: Auto, 40: Scan, handfulFeatures: Auto} {
		random := rand.New(rand.NewPCG(3, 6))
		d := newTable(random, 1000, features, 1.5, false)
		s := NewSearcher(d, Options{Method: method, ISA: simd.Available()[0], Memory: ample})
		weights := [][]int32{d.arbitrary(random, 0), d.arbitrary(random, 1)}
		rounds := func() {
			for _, w := range weights {
				s.SetWeights(w)
				s.Search(d.all)
			}
		}
		for range 4 {
			rounds()
		}
		if allocations := testing.AllocsPerRun(8, rounds); allocations > 0 {
			t.Errorf("%d features: %v allocations in two rounds", features, allocations)
		}
	}
}
