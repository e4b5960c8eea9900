package boost

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// noisyImages have few grey levels, so values tie often. The positive ones tend to have a bright patch.
func noisyImages() *Examples {
	const width, height, n = 9, 7, 211
	random := rand.New(rand.NewPCG(1, 2))
	e := &Examples{Images: haar.Images{Width: width, Height: height}, Classes: [2]string{"plain", "patch"}}
	for i := range n {
		e.Positive = append(e.Positive, i%3 == 0)
		for at := range width * height {
			patch := bit(e.Positive[i] && at%width > 4 && at/width < 3 && random.IntN(2) == 0)
			e.Pixels = append(e.Pixels, uint8(50*(random.IntN(5)+patch)*bit(i != 7)))
		}
	}
	// Equal rows make equal features, whose ties must be settled across ranks too.
	for i := range n {
		copy(e.At(i)[width:], e.At(i)[:width])
		copy(e.At(i)[4*width:], e.At(i)[:3*width])
	}
	return e
}

func trainOn(t *testing.T, ranks int, training Training, e *Examples) (*Result, error) {
	return mpitest.InProcess(t, ranks, func(c comm.Comm) (*Result, error) {
		return TrainImages(t.Context(), c, training, func() (*Examples, error) { return e, nil })
	})
}

func train(t *testing.T, ranks int, training Training, e *Examples) *Result {
	t.Helper()
	return must[Result](t)(trainOn(t, ranks, training, e))
}

func encode(t *testing.T, m *Model) []byte {
	t.Helper()
	file, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOneModelHoweverItIsTrained(t *testing.T) {
	e := noisyImages()
	var plan MemoryPlan
	onPlan := func(p MemoryPlan) { plan = p }
	train(t, 1, Training{Settings: Settings{Rounds: 1}, Farm: farm.Config{Threads: 1}, OnPlan: onPlan}, e)
	type way struct {
		ranks int
		Training
	}
	ways := []way{
		{1, Training{Farm: farm.Config{Threads: 1, Memory: plan.Fixed}}},
		{1, Training{Farm: farm.Config{Threads: 1, Memory: plan.Fixed + plan.Prepared/2}}},
		{1, Training{Kernel: "scan", Farm: farm.Config{Threads: 1, Memory: plan.Fixed + plan.Prepared/2}}},
		{2, Training{Farm: farm.Config{MasterWorks: true, Threads: 3}}},
		{17, Training{}},
		{5, Training{Farm: farm.Config{Sched: sched.Config{Policy: "adaptive", Chunk: 5000}}}},
	}
	for _, isa := range simd.Available() {
		ways = append(ways, way{1, Training{ISA: isa.String()}}, way{2, Training{ISA: isa.String(), Kernel: "scan"}})
	}
	for _, policy := range sched.Policies() {
		ways = append(ways, way{3, Training{Farm: farm.Config{Sched: sched.Config{Policy: policy}}}})
	}
	for _, topology := range []farm.Topology{farm.Master, farm.Tree, farm.Elect, farm.Space} {
		ways = append(ways, way{6, Training{Farm: farm.Config{Topology: topology}}})
	}
	for turn, settings := range []Settings{
		{Variant: Discrete}, {Variant: Gentle}, {Variant: Real}, {Variant: Discrete, NoReuse: true},
	} {
		settings.Rounds = short.Or(3, 8)
		t.Run(fmt.Sprintf("%s,noReuse=%v", settings.Variant, settings.NoReuse), func(t *testing.T) {
			t.Parallel()
			want := encode(t, train(t, 1, Training{Settings: settings, Kernel: "reference"}, e).Model)
			for i, w := range ways {
				if testing.Short() && i%4 != turn { // The four settings share out the ways.
					continue
				}
				w.Settings = settings
				if got := encode(t, train(t, w.ranks, w.Training, e).Model); !bytes.Equal(got, want) {
					t.Fatalf("%+v gives\n%s\nwant\n%s", w, got, want)
				}
			}
		})
	}
}

// The weights of a round follow from the scores so far, so the file alone must reproduce both errors.
func TestSavedModelSplitsAsTheSearchDid(t *testing.T) {
	e := noisyImages()
	for _, variant := range variants {
		for _, norm := range []haar.Normalization{haar.None, haar.Variance} {
			var reported []float64
			result := train(t, 1, Training{
				Settings: Settings{Variant: variant, Rounds: 30}, Normalize: norm,
				OnRound: func(_ int, vote Vote, _ float64) { reported = append(reported, vote.TrainError) },
			}, e)
			saved := must[Model](t)(DecodeModel(encode(t, result.Model)))
			if len(saved.Stumps) != 30 || len(reported) != 30 || reported[29] >= reported[0] {
				t.Fatalf("%s, %s: %d stumps with the errors %v", variant, norm, len(saved.Stumps), reported)
			}
			before := make([]float64, e.Len())
			for round, stump := range saved.Stumps {
				scores, err := (&Model{saved.Head, saved.Stumps[:round+1]}).Score(e.Images)
				if err != nil {
					t.Fatal(err)
				}
				var wrong, missed, total float64
				for i, positive := range e.Positive {
					weight := math.Exp(before[i] * float64(1-2*bit(positive)))
					wrong += float64(bit(scores[i] > 0 != positive))
					missed, total = missed+weight*float64(bit(scores[i] > before[i] != positive)), total+weight
				}
				if before = scores; wrong/float64(e.Len()) != reported[round] || !near(missed/total, stump.Error) {
					t.Fatalf("%s, %s, round %d: errors %v and %v, but training said %v and %v",
						variant, norm, round+1, wrong/float64(e.Len()), missed/total, reported[round], stump.Error)
				}
			}
		}
	}
}

func TestNoReuseTakesWinnersOut(t *testing.T) {
	for _, noReuse := range []bool{false, true} {
		e := noisyImages()
		e.Width, e.Height, e.Pixels = 4, 4, e.Pixels[:16*len(e.Positive)]
		uses, most := map[int]int{}, 0
		for _, vote := range train(t, 3, Training{Settings: Settings{Rounds: 80, NoReuse: noReuse}}, e).Votes {
			if c := vote.Split.Candidate; c >= 0 {
				uses[c]++
				most = max(most, uses[c])
			}
		}
		if (most == 1) != noReuse {
			t.Errorf("with NoReuse %v, a feature won %d times", noReuse, most)
		}
	}
}

func TestConstantImagesGiveThePrior(t *testing.T) {
	for _, variant := range variants {
		for positives, want := range map[int]float64{100: 0, 150: math.Log(3) / 2, 20: -math.Log(9) / 2} {
			e := &Examples{Images: haar.Images{Width: 4, Height: 5, Pixels: bytes.Repeat([]byte{9}, 200*20)}}
			for i := range 200 {
				e.Positive = append(e.Positive, i < positives)
			}
			reported := 0
			onRound := func(int, Vote, float64) { reported++ }
			result := train(t, 2, Training{Settings: Settings{Variant: variant}, OnRound: onRound}, e)
			saved := must[Model](t)(DecodeModel(encode(t, result.Model)))
			scores, err := saved.Score(e.Images)
			if err != nil || result.Stop != StopChance || reported != len(saved.Stumps) ||
				!(math.Abs(scores[0]-want) < 1e-7) {
				t.Errorf("%s, %d positives: %q after %d reports with score %v, want %v; %v",
					variant, positives, result.Stop, reported, scores[0], want, err)
			}
			if slices.ContainsFunc(saved.Stumps, func(s Stump) bool { return s.Below != s.Above }) {
				t.Errorf("%s: not all of %v are constant", variant, saved.Stumps)
			}
		}
	}
}

func TestBadJobsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Training, *Examples){
		"unknown variant":        func(t *Training, _ *Examples) { t.Variant = "logit" },
		"not a number of rounds": func(t *Training, _ *Examples) { t.Rounds = -1 },
		"target error of 3":      func(t *Training, _ *Examples) { t.TargetError = new(3.0) },
		"target error of NaN":    func(t *Training, _ *Examples) { t.TargetError = new(math.NaN()) },
		"unknown kernel":         func(t *Training, _ *Examples) { t.Kernel = "fast" },
		"not available":          func(t *Training, _ *Examples) { t.ISA = "mmx" },
		"unknown feature set":    func(t *Training, _ *Examples) { t.Features = "hog" },
		"unknown normalization":  func(t *Training, _ *Examples) { t.Normalize = "mean" },
		"both classes":           func(_ *Training, e *Examples) { clear(e.Positive) },
		"are not 210 images":     func(_ *Training, e *Examples) { e.Positive = e.Positive[1:] },
		"0x7 is out of range":    func(_ *Training, e *Examples) { e.Width = 0 },
		"features are out of range": func(_ *Training, e *Examples) {
			e.Width, e.Height, e.Positive, e.Pixels = 256, 256, e.Positive[:2], make([]byte, 2<<16)
		},
	} {
		training, e := Training{}, noisyImages()
		spoil(&training, e)
		_, err := trainOn(t, 3, training, e)
		wantError(t, err, want)
	}
}

func TestTooLargeSaysWhatWouldDo(t *testing.T) {
	training := Training{Settings: Settings{Rounds: 1}, Farm: farm.Config{Threads: 1, Memory: 1 << 20}}
	_, err := trainOn(t, 1, training, noisyImages())
	tooLarge, is := errors.AsType[*search.TooLargeError](err)
	if !is {
		t.Fatalf("got %v, want a TooLargeError", err)
	}
	wantError(t, err, "211 examples")
	training.Farm.Memory = tooLarge.Plan.Fixed - 1
	_, err = trainOn(t, 1, training, noisyImages())
	wantError(t, err, "need at least")
	training.Farm.Memory++
	train(t, 1, training, noisyImages())
}
