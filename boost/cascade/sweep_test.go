package cascade

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/lanes"
)

// evaluated is a sweep by the plain evaluator.
func evaluated(c *Cascade, picture *image.Gray, step int, skipping bool) (accepted []image.Point) {
	j := newEvaluator(c)
	for y := 0; y+c.Height <= picture.Rect.Dy(); y += step {
		for x := 0; x+c.Width <= picture.Rect.Dx(); x += step {
			if window := windowAt(picture, c, x, y); j.accepts(window, 0) {
				accepted = append(accepted, image.Pt(x, y))
			} else if skipping && j.load(window) && j.sum(c.Stages[0]) < float64(c.Stages[0].Threshold-stageTolerance) {
				x += step
			}
		}
	}
	return accepted
}

func checkSweeps(t *testing.T, c *Cascade, pictures []*image.Gray, step int, skipping bool) (accepted int) {
	t.Helper()
	var want [][]image.Point
	for _, picture := range pictures {
		want = append(want, evaluated(c, picture, step, skipping))
		accepted += len(want[len(want)-1])
	}
	for _, isa := range simd.Available() {
		s, err := newSweeper(c, isa.String())
		if err != nil {
			t.Fatal(err)
		}
		s.step, s.skipping = step, skipping
		for i, picture := range pictures {
			var got []image.Point
			s.sweep(picture, func(x, y int) { got = append(got, image.Pt(x, y)) })
			if !slices.Equal(got, want[i]) {
				t.Errorf("%v, %d stages, step %d, skipping %v, picture %v: the %d windows are not the evaluator's %d",
					isa, len(c.Stages), step, skipping, picture.Rect, len(got), len(want[i]))
			}
		}
	}
	return accepted
}

func TestSweeperAgreesWithEvaluator(t *testing.T) {
	for seed, s := range cascadeSpecs {
		t.Run(s.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			whole := speckled(random, 150, 70)
			for stages := range 5 {
				// One sweeper meets pictures that grow and shrink, with padded rows, and too small for a window.
				sizes := []image.Point{{s.width, s.height}, {s.width - 1, 60}, {140, 60}}
				for range 4 {
					sizes = append(sizes, image.Pt(s.width+random.IntN(40), s.height+random.IntN(20)))
				}
				var pictures []*image.Gray
				for _, size := range sizes {
					corner := image.Pt(random.IntN(10), random.IntN(10))
					pictures = append(pictures, whole.SubImage(image.Rectangle{Max: size}.Add(corner)).(*image.Gray))
				}
				c := s.cascade(random, whole, stages)
				if checkSweeps(t, c, pictures, 1, false)+checkSweeps(t, c, pictures, 1+stages%2, stages > 0) < 50 {
					t.Errorf("%d stages accept too few windows to tell", stages)
				}
			}
		})
	}
}

// The squares of such a window pass 2^31.
func TestSweeperTakesTheLargestWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	picture := speckled(random, 275, 260)
	c := cascadeSpec{width: 256, height: 256, nodes: 2, tilted: true}.cascade(random, picture, 1)
	if accepted := checkSweeps(t, c, []*image.Gray{picture}, 1, false); accepted == 0 || accepted == 20*5 {
		t.Errorf("%d windows are accepted, which tells nothing", accepted)
	}
}

func TestResizerGivesTheSamePixelsInPartsAndOnEveryISA(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	plain, fast := resizer{}, newResizer(sure(lanes.Named("auto"))(t))
	for range 300 {
		picture := speckled(random, 1+random.IntN(200), 1+random.IntN(20))
		size := image.Pt(1+random.IntN(picture.Rect.Dx()+5), 1+random.IntN(25))
		part := image.Rect(random.IntN(size.X+1)/2, random.IntN(size.Y), size.X, size.Y)
		want := plain.part(picture, size, image.Rectangle{Max: size})
		wantPart := windowAt(want, &Cascade{Width: part.Dx(), Height: part.Dy()}, part.Min.X, part.Min.Y)
		if got := fast.part(picture, size, part); !slices.Equal(got.Pix, wantPart) {
			t.Fatalf("%v of %v at %v differs", part, picture.Rect, size)
		}
	}
}

func TestStripsAgreeWithEvaluator(t *testing.T) {
	for seed, s := range cascadeSpecs {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		picture := speckled(random, 150, 70)
		c := s.cascade(random, picture, 2)
		images := haar.Images{Width: c.Width, Height: c.Height}
		var want []byte
		for i := range 200 + random.IntN(100) {
			images.Pixels = append(images.Pixels, windowAt(picture, c, random.IntN(100), random.IntN(40))...)
			if want = append(want, 0); newEvaluator(c).accepts(images.At(i), 1) {
				want[i] = 1
			}
		}
		for _, isa := range simd.Available() {
			got := make([]byte, len(want))
			markPassing(got, allOf(images), *sure(newSweeper(c, isa.String()))(t), 2)
			if !slices.Equal(got, want) || slices.Max(want) == slices.Min(want) {
				t.Errorf("%s, %v: got %v, want %v", s.name, isa, got, want)
			}
		}
	}
}
