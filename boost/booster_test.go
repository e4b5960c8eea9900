package boost

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/sched"
)

var variants = []Variant{Discrete, Gentle, Real}

// columns is a kernel.Source.
type columns [][]float32

func (c columns) Examples() int                     { return len(c[0]) }
func (c columns) Features() int                     { return len(c) }
func (c columns) Values(feature int, dst []float32) { copy(dst, c[feature]) }

func (c columns) ValuesFrom(feature, first int, dst []float32) { copy(dst, c[feature][first:]) }

func (c columns) learner(v Variant) Learner {
	loss, _ := search.LossNamed(string(v))
	return builtIn{search.NewThresholds(c, kernel.Options{Loss: loss, ISA: simd.Go, Memory: 1 << 20})}
}

func thresholdOf(split Split) float64 { return search.Split(split).Threshold() }

func encoded(split Split) []byte { return search.Split(split).Encode(new(slab.Slab[byte])) }

func labelsOf(signs string) (positive []bool) {
	for _, sign := range signs {
		positive = append(positive, sign == '+')
	}
	return positive
}

func must[T Booster | Model | Result | job | tablepool.Source](t *testing.T) func(*T, error) *T {
	return func(value *T, err error) *T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// finish runs a Booster to its end without the runtime, and returns the result of each search.
func finish(t *testing.T, b *Booster) (results [][]byte) {
	t.Helper()
	for !b.Plan().Done {
		result, err := b.Work(sched.Spans{{To: b.Plan().Items}})
		if err == nil {
			err = b.Apply(result)
		}
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	return results
}

func boostColumns(t *testing.T, c columns, signs string, settings Settings) *Booster {
	t.Helper()
	b := must[Booster](t)(NewBooster(c.learner(settings.Variant), labelsOf(signs), settings))
	finish(t, b)
	for _, v := range b.Votes() {
		if !(math.Abs(v.Below)+math.Abs(v.Above) < 100 && v.Error >= 0 && v.Error <= 0.5+1e-9) {
			t.Fatalf("%s: the vote %+v is out of range", settings.Variant, v)
		}
	}
	return b
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-12 }

func TestVotesByHand(t *testing.T) {
	// Below are two negatives, above two positives and a negative. Each weighs 0.2, and δ is 0.1.
	for variant, want := range map[Variant][2]float64{
		Discrete: {-math.Ln2, math.Ln2},
		Gentle:   {-1, 1.0 / 3},
		Real:     {math.Log(0.1/0.5) / 2, math.Log(0.5/0.3) / 2},
	} {
		b := boostColumns(t, columns{{1, 2, 4, 5, 6}}, "--++-", Settings{Variant: variant, Rounds: 1})
		v := b.Votes()[0]
		if !near(v.Below, want[0]) || !near(v.Above, want[1]) || !near(v.Error, 0.2) ||
			v.TrainError != 0.2 || thresholdOf(v.Split) != 3 {
			t.Errorf("%s: got %+v at %v, want the votes %v at 3 and errors of 0.2",
				variant, v, thresholdOf(v.Split), want)
		}
		below, right, wrong := math.Exp(want[0]), math.Exp(-want[1]), math.Exp(want[1])
		for i, w := range []float64{-below, -below, right, right, -wrong} {
			if w *= kernel.Unit / (2*below + 2*right + wrong); math.Abs(float64(b.round.Weights[i])-w) > 0.501 {
				t.Errorf("%s: example %d then weighs %d, want %.1f", variant, i, b.round.Weights[i], w)
			}
		}
	}
}

func TestTiesGoToTheLowestFeatureAndThreshold(t *testing.T) {
	for _, variant := range variants {
		c := columns{{7, 7, 7, 7}, {1, 2, 3, 4}, {4, 3, 2, 1}, {1, 2, 3, 4}}
		split := boostColumns(t, c, "-+-+", Settings{Variant: variant, Rounds: 1}).Votes()[0].Split
		if split.Candidate != 1 || thresholdOf(split) != 1.5 {
			t.Errorf("%s: feature %d at %v won", variant, split.Candidate, thresholdOf(split))
		}
	}
}

func TestThresholdsSeparateAnyTwoValues(t *testing.T) {
	for _, pair := range [][]float32{
		{1, math.Nextafter32(1, 2)}, {0, math.SmallestNonzeroFloat32},
		{-math.MaxFloat32, math.MaxFloat32}, {math.Nextafter32(math.MaxFloat32, 0), math.MaxFloat32},
	} {
		split := boostColumns(t, columns{pair}, "+-", Settings{Variant: Discrete}).Votes()[0].Split
		if at := thresholdOf(split); !(float64(pair[0]) < at && at < float64(pair[1])) {
			t.Errorf("%v is not between %v", at, pair)
		}
	}
}

func TestStopReasons(t *testing.T) {
	line, two := columns{{1, 2, 3, 4, 5}}, columns{{1, 2, 3, 4, 5}, {2, 4, 3, 5, 1}}
	for _, c := range []struct {
		columns  columns
		signs    string
		settings Settings
		stop     Stop
		votes    int
	}{
		{line, "--++-", Settings{TargetError: new(0.2)}, StopTarget, 1},
		{line, "--+++", Settings{TargetError: new(0.0)}, StopTarget, 1},
		{line, "--+++", Settings{Rounds: 1}, StopPerfect, 1},
		{line, "--++-", Settings{Rounds: 7}, StopRounds, 7},
		{line, "--++-", Settings{}, StopRounds, 100},
		{line, "--++-", Settings{Rounds: 1, NoReuse: true}, StopRounds, 1},
		{two, "--++-", Settings{NoReuse: true}, StopExhausted, 2},
		{columns{{0, 0, 1, 1}, {0, 1, 0, 1}}, "-++-", Settings{}, StopChance, 0},
	} {
		for _, c.settings.Variant = range variants {
			if b := boostColumns(t, c.columns, c.signs, c.settings); b.Stop() != c.stop || len(b.Votes()) != c.votes {
				t.Errorf("%s, %+v: %q after %d votes, want %q after %d",
					c.signs, c.settings, b.Stop(), len(b.Votes()), c.stop, c.votes)
			}
		}
	}
}

func TestFiveThousandRoundsStayFinite(t *testing.T) {
	// The margins grow without end, so the weights of the easy examples would underflow.
	c := columns{{1, 1, 0, 1, 0, 0, 1, 0}, {1, 0, 1, 1, 0, 1, 0, 0}, {0, 1, 1, 1, 1, 0, 0, 0}}
	for _, variant := range variants {
		b := boostColumns(t, c, "++++----", Settings{Variant: variant, Rounds: 5000})
		votes, weights := b.Votes(), b.examples.Weights
		if len(votes) != 5000 || votes[4999].TrainError != 0 || !(slices.Min(weights) > 0) {
			t.Errorf("%s: %q after %d votes, with weights %v", variant, b.Stop(), len(votes), weights)
		}
	}
}

func TestBadResultsAreRefused(t *testing.T) {
	for want, result := range map[string][]byte{
		"result is damaged":    {1, 2, 3},
		"threshold is damaged": encoded(Split{Rule: []byte{1}}),
		"not in the pool":      encoded(Split{Candidate: 1}),
		"as its search said":   encoded(Split{Rule: make([]byte, 8), Below: Tally{Pos: 5}}),
	} {
		b := must[Booster](t)(NewBooster(columns{{1, 2}}.learner(Discrete), labelsOf("+-"), Settings{}))
		wantError(t, b.Apply(result), want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestShuffleListsEachCandidateOnce(t *testing.T) {
	for size := 1; size < 300; size++ {
		got := newShuffle(size).appendAll(nil, sched.Spans{{From: size / 3, To: size}, {To: size / 3}})
		if slices.Sort(got); len(slices.Compact(got)) != size || got[0] != 0 || int(got[size-1]) != size-1 {
			t.Fatalf("size %d: got %v", size, got)
		}
	}
}

// randomColumns have enough examples for their values to be computed in several parts.
func randomColumns() (c columns, positive []bool) {
	random := rand.New(rand.NewPCG(4, 5))
	c = make(columns, 5)
	for range 4500 + 3 {
		positive = append(positive, random.IntN(2) == 0)
		for j := range c {
			c[j] = append(c[j], float32(random.NormFloat64())+float32(bit(positive[len(positive)-1])))
		}
	}
	return c, positive
}

// plainLearner finds thresholds and sides in the plainest way, and a Booster does not know it as built in.
type plainLearner struct {
	Learner
	columns columns
}

func (l plainLearner) Search(round *Round, candidates []int32) (Split, error) {
	split, err := l.Learner.Search(round, candidates)
	sorted := slices.Sorted(slices.Values(l.columns[split.Candidate]))
	above := slices.IndexFunc(sorted, func(value float32) bool { return float64(value) >= thresholdOf(split) })
	threshold := (float64(sorted[above-1]) + float64(sorted[above])) / 2
	split.Rule = binary.LittleEndian.AppendUint64(nil, math.Float64bits(threshold))
	return split, err
}

func (l plainLearner) Sides(split Split, below []bool) error {
	err := l.Learner.Sides(split, below)
	for i, value := range l.columns[split.Candidate] {
		if below[i] != (float64(value) < thresholdOf(split)) {
			return fmt.Errorf("example %d is on the wrong side", i)
		}
	}
	return err
}

func TestBuiltInLearnersAgreeWithAPlainOne(t *testing.T) {
	c, positive := randomColumns()
	for _, settings := range []Settings{{Variant: Discrete}, {Variant: Real, Trim: 0.1}, {Variant: Gentle, Depth: 2}} {
		settings.Rounds = 10
		builtIn := must[Booster](t)(NewBooster(c.learner(settings.Variant), positive, settings))
		plain := must[Booster](t)(NewBooster(plainLearner{c.learner(settings.Variant), c}, positive, settings))
		finish(t, builtIn)
		finish(t, plain)
		if !reflect.DeepEqual(builtIn.Votes(), plain.Votes()) || !slices.Equal(builtIn.Scores(), plain.Scores()) {
			t.Errorf("%+v: got\n%v\nwant\n%v", settings, builtIn.Votes(), plain.Votes())
		}
	}
}

func TestApplyingAStumpAllocatesNothing(t *testing.T) {
	c, positive := randomColumns()
	b := must[Booster](t)(NewBooster(c.learner(Discrete), positive, Settings{}))
	replay := must[Booster](t)(NewBooster(c.learner(Discrete), positive, Settings{}))
	results := finish(t, b)
	// The average is rounded down, which allows for the growth of the list of votes.
	allocations := testing.AllocsPerRun(len(results)-1, func() {
		if err := replay.Apply(results[len(replay.Votes())]); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("a round has %v allocations", allocations)
	}
}
