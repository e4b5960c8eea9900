package passes

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// guarded returns n zeros before a margin of guard, which must be intact when the test ends.
func guarded[T comparable](t *testing.T, n int, guard T) []T {
	margin := slices.Repeat([]T{guard}, 2*Group)
	whole := append(make([]T, n), margin...)
	t.Cleanup(func() {
		if !slices.Equal(whole[n:], margin) {
			t.Errorf("memory after %d items of type %T was overwritten", n, guard)
		}
	})
	return whole[:n:n]
}

// outcome is all that the passes of one round return and leave.
type outcome struct {
	Examples
	masses       [2][2]float64
	below, total [2]int64
	sum          float64
	wrong        int
	lower, upper float32
}

// boost makes rounds of random splits and votes. The weights differ by many orders of magnitude, so any
// other order of a sum shows, and some reach the floor. Scores come back to exactly 0.
func boost(t *testing.T, isa ISA, n int, scored bool) (rounds []outcome) {
	random, bytes := rand.New(rand.NewPCG(uint64(n), 1)), len(NewBits(n))
	e := Examples{
		ISA: isa, Positive: guarded[uint8](t, bytes, 0xa5), Below: guarded[uint8](t, bytes, 0xa5),
		Weights: guarded(t, n, 1e9), Rounded: guarded[int32](t, n, 1<<29),
	}
	if scored {
		e.Scores = guarded(t, n, 1e9)
	}
	values, sum := guarded[float32](t, n, 0.25), 0.0
	for i := range n {
		e.Positive.AddIf(i, random.IntN(3) == 0)
		e.Weights[i] = math.Ldexp(random.Float64(), -random.IntN(20)-900*bit(i%11 == 10))
		sum += e.Weights[i]
	}
	e.Normalize(sum)
	for range 6 {
		var o outcome
		for i := range values {
			values[i] = float32(random.IntN(2*n)-n) / 2
		}
		clear(e.Below)
		pivot := values[random.IntN(n)]
		isa.MarkBelow(e.Below, values, pivot)
		o.lower, o.upper = isa.Neighbours(values, pivot+float32(random.IntN(2))/4)
		masses, below := e.Weigh()
		factors := [2][2]float64{{random.ExpFloat64(), random.ExpFloat64()}, {random.ExpFloat64(), random.ExpFloat64()}}
		o.sum, o.wrong = e.Reweigh(&factors, &[2]float64{float64(random.IntN(3) - 1), float64(random.IntN(3) - 1)})
		total := e.Normalize(o.sum)
		o.masses, o.below, o.total = masses, [2]int64{below.Pos, below.Neg}, [2]int64{total.Pos, total.Neg}
		o.Below, o.Rounded = slices.Clone(e.Below), slices.Clone(e.Rounded)
		o.Weights, o.Scores = slices.Clone(e.Weights), slices.Clone(e.Scores)
		rounds = append(rounds, o)
	}
	return rounds
}

func TestEveryISAGivesTheBitsOfPlainGo(t *testing.T) {
	for _, isa := range simd.Available() {
		for n := 1; n < 3000; n += 1 + n/16 {
			for _, scored := range []bool{false, true} {
				got, want := boost(t, For(isa), n, scored), boost(t, ISA{}, n, scored)
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("%s, %d examples: got\n%v\nwant\n%v", isa, n, got, want)
				}
			}
		}
	}
}
