package cascade

import (
	"errors"
	"image"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/sim"
)

func grain(random *rand.Rand, width, height int) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(random.IntN(180))
	}
	return picture
}

// faintCorners has positives of noise with one corner a little brighter, and backgrounds of noise.
func faintCorners() *Data {
	const width, height = 9, 7
	random := rand.New(rand.NewPCG(6, 6))
	d := &Data{Positives: haar.Images{Width: width, Height: height, Pixels: grain(random, width, 200*height).Pix}}
	for i := range d.Positives.Pixels {
		if i%width < 4 && i/width%height < 3 {
			d.Positives.Pixels[i] += 25
		}
	}
	for _, size := range [][2]int{{300, 80}, {40, 90}, {5, 50}, {width, height}} {
		d.Backgrounds = append(d.Backgrounds, Background{Picture: grain(random, size[0], size[1])})
	}
	return d
}

func trainOn(t *testing.T, ranks int, training Training, data *Data) (*Result, error) {
	return mpitest.InProcess(t, ranks, func(c comm.Comm) (*Result, error) {
		return Train(t.Context(), c, training, func() (*Data, error) { return data, nil })
	})
}

func trained(t *testing.T, ranks int, training Training, data *Data) *Result {
	t.Helper()
	result, err := trainOn(t, ranks, training, data)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

var recipes = map[string]Recipe{
	"stumps":       {},
	"tilted trees": {Features: "all", Depth: 2, Variant: boost.Real},
	"lbp":          {Features: "lbp", Trim: 0.05},
	"lbp trees":    {Features: "lbp", Depth: 3, Variant: boost.Discrete},
}

func TestOneCascadeHoweverItIsTrained(t *testing.T) {
	for name, recipe := range recipes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := faintCorners()
			settings := Settings{Recipe: recipe, Stages: 5, Target: 1e-9, Negatives: 250, Jitter: 1}
			config := farm.Config{Threads: 1}
			want := trained(t, 1, Training{Settings: settings, ISA: "go", Kernel: "scan", Farm: config}, data)
			saved, shorter := farm.Checkpoints{Path: filepath.Join(t.TempDir(), "job"), Every: 1 << 62}, settings
			shorter.Stages = 2
			trained(t, 2, Training{Settings: shorter, Farm: farm.Config{Checkpoints: saved}}, data)
			for ranks, config := range map[int]farm.Config{
				1: {Threads: 3}, 3: {Checkpoints: saved}, 4: {Topology: farm.Elect},
				5: {Topology: farm.Tree, Sched: sched.Config{Policy: "gss"}},
			} {
				got := trained(t, ranks, Training{Settings: settings, Farm: config}, data)
				same := reflect.DeepEqual(got.Cascade, want.Cascade) && reflect.DeepEqual(got.Stages, want.Stages)
				if !same || (got.Record.Resumed > 0) != (ranks == 3) {
					t.Errorf("%+v: got %+v, want %+v", config, got.Stages, want.Stages)
				}
			}
		})
	}
}

func TestStagesKeepTheirRates(t *testing.T) {
	for name, recipe := range recipes {
		recipe.HitRate = 0.995 // so that some of the few positives fail
		data, grown := faintCorners(), 0
		result := trained(t, 1, Training{
			Settings: Settings{Recipe: recipe, Stages: 4, Target: 1e-9, Negatives: 300},
			OnStage:  func(c *Cascade, s StageReport) error { grown += len(c.Stages) * s.Stage; return nil },
		}, data)
		if result.Ending != AllStages || grown != 1+4+9+16 {
			t.Fatalf("%s: %s after %+v", name, result.Ending, result.Stages)
		}
		positives := slices.Collect(slices.Chunk(data.Positives.Pixels, 9*7))
		for i, report := range result.Stages {
			partial, before := *result.Cascade, len(positives)
			partial.Stages = partial.Stages[:i+1]
			positives = slices.DeleteFunc(positives, func(p []uint8) bool {
				return !newEvaluator(&partial).accepts(p, 0)
			})
			if report.Positives != before || report.HitRate != float64(len(positives))/float64(before) ||
				report.HitRate < 0.995 || report.FalseAlarm > 0.5 {
				t.Errorf("%s: %d of %d positives pass, and the report is %+v", name, len(positives), before, report)
			}
		}
	}
}

func TestEndings(t *testing.T) {
	smooth, same := faintCorners(), faintCorners()
	smooth.Backgrounds = []Background{{Picture: image.NewGray(image.Rect(0, 0, 50, 50))}}
	same.Positives.Pixels = same.Backgrounds[3].Picture.Pix
	same.Backgrounds = same.Backgrounds[3:]
	for _, test := range []struct {
		data     *Data
		settings Settings
		want     Ending
		stages   bool
	}{
		{faintCorners(), Settings{Target: 0.1, Negatives: 200}, TargetMet, true},
		{faintCorners(), Settings{Recipe: Recipe{Features: "lbp"}, Stages: 60, Negatives: 400}, Exhausted, true},
		{smooth, Settings{}, Exhausted, false},
		{same, Settings{}, NoProgress, false},
	} {
		got := trained(t, 2, Training{Settings: test.settings}, test.data)
		if got.Ending != test.want || len(got.Stages) > 0 != test.stages {
			t.Errorf("%s after %d stages, want %s", got.Ending, len(got.Stages), test.want)
		}
	}
}

func TestImpossibleRequestsAreRefused(t *testing.T) {
	faint, tiny := faintCorners(), faintCorners()
	clear(faint.Positives.Pixels)
	tiny.Backgrounds = tiny.Backgrounds[2:3]
	for want, test := range map[string]struct {
		data     *Data
		settings Settings
	}{
		"201 positives are asked for, but there are only 200": {faintCorners(), Settings{Positives: 201}},
		"999999 negatives are asked for, but the backgrounds": {faintCorners(), Settings{Negatives: 999999}},
		"a window of 0x0 is out of range":                     {&Data{}, Settings{}},
		"background 1 has no picture": {
			&Data{Positives: faint.Positives, Backgrounds: []Background{{}}}, Settings{},
		},
		"all 200 positives are too faint": {faint, Settings{}},
		"as large as the window of 9x7":   {tiny, Settings{}},
	} {
		_, err := trainOn(t, 2, Training{Settings: test.settings}, test.data)
		if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAugmentedPositivesStayNearTheirOriginals(t *testing.T) {
	ramp := haar.Images{Width: 20, Height: 10}
	for i := range 200 {
		ramp.Pixels = append(ramp.Pixels, uint8(10*(i%20)))
	}
	all := Settings{Mirror: true, Jitter: 3}.augmented(ramp)
	reseeded := Settings{Mirror: true, Jitter: 1, Seed: 1}.augmented(ramp)
	if all.Len() != 8 || all.At(1)[0] != 190 || slices.Equal(all.At(2), all.At(4)) ||
		slices.Equal(all.At(2), reseeded.At(2)) {
		t.Fatalf("%d images, or they do not vary", all.Len())
	}
	for i := 2; i < all.Len(); i++ {
		for at, pixel := range all.At(i) {
			if gap := int(pixel) - int(all.At(i % 2)[at]); max(gap, -gap) > 20 {
				t.Fatalf("pixel %d of copy %d has moved by more than two pixels", at, i)
			}
		}
	}
}

// Virtual ranks hold one copy of the windows and of each stage's images.
func TestVirtualRanksTrainTheSameCascade(t *testing.T) {
	for name, recipe := range recipes {
		data := faintCorners()
		training := Training{Settings: Settings{Recipe: recipe, Stages: 5, Target: 1e-9, Negatives: 250}}
		want := trained(t, 1, training, data)
		err := sim.Execute(sim.ReferencePlatform(6), func(c comm.Comm) error {
			got, err := Train(t.Context(), c, training, func() (*Data, error) { return data, nil })
			if got != nil && !reflect.DeepEqual(got.Cascade, want.Cascade) {
				t.Errorf("%s: got %+v, want %+v", name, got.Stages, want.Stages)
			}
			return err
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
