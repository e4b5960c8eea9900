package aggregate

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/lanes"
)

func features(isa lanes.ISA, picture image.Image, cell int, r Region) []uint8 {
	g, size := NewGrid(isa, cell), r.Cells.Size()
	g.Compute(NewPhoto(isa, Pack(picture), picture.Bounds().Size(), r.Step*float64(cell)), r)
	values := make([]uint8, Channels*size.X*size.Y)
	g.Features(values, 1, size)
	return values
}

// The pixels are black and white in every other trial, which gives the largest gradients.
func TestChannelsDependOnNeitherProcessorNorTile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 40 {
		picture := image.NewRGBA(image.Rect(3, 5, 4+random.IntN(150), 6+random.IntN(90)))
		for i := range picture.Pix {
			picture.Pix[i] = uint8([]int{random.IntN(256), 255 * random.IntN(2)}[trial%2])
		}
		cell, cells := 2+trial/2%2*2, image.Rect(-2, -1, 1+random.IntN(40), 1+random.IntN(9))
		r := Region{X: 9 * random.NormFloat64(), Y: random.Float64(), Step: 0.3 + float64(trial%5), Cells: cells}
		if r.Mirrored = trial%3 == 0; trial%10 < 2 {
			r.X, r.Y, r.Step = 0, 0, 1
		}
		want := features(lanes.ISA{}, picture, cell, r)
		if !slices.Equal(features(lanes.For(simd.Available()[0]), picture, cell, r), want) {
			t.Fatalf("%+v: the assembly differs from its twin", r)
		}
		r.Cells.Min = r.Cells.Max.Sub(image.Pt(1, 1))
		for channel, got := range features(lanes.ISA{}, picture, cell, r) {
			if last := want[(channel+1)*len(want)/Channels-1]; got != last && !r.Mirrored {
				t.Fatalf("%+v: the last cell has %d in channel %d alone, and %d in the whole", r, got, channel, last)
			}
		}
	}
}

func TestAnEdgeShowsInItsOrientationAndItsMirrorImage(t *testing.T) {
	for orientation, normal := range map[int]image.Point{0: {1, 0}, 1: {7, 4}, 2: {4, 7}, 3: {0, 1}, 5: {7, -4}} {
		picture := image.NewRGBA(image.Rect(0, 0, 64, 64))
		for i := range 64 * 64 {
			x, y := i%64, i/64
			slope := ((x-32)*normal.X + (y-32)*normal.Y) * 24 / (max(normal.X, normal.Y) + 1)
			picture.Set(x, y, color.RGBA{R: uint8(max(0, min(128+slope, 255))), A: 255})
		}
		for mirrored, want := range map[bool]int{false: orientation, true: (6 - orientation) % 6} {
			centre := Region{X: 30, Y: 30, Step: 1, Cells: image.Rect(0, 0, 1, 1), Mirrored: mirrored}
			got := features(lanes.ISA{}, picture, 4, centre)
			if strongest := slices.Index(got[4:], slices.Max(got[4:])); strongest != want || got[2] <= neutral {
				t.Errorf("a red edge across %v, mirrored %v, has the channels %v", normal, mirrored, got)
			}
		}
	}
}

func TestSoftCascadeAgreesWithItsTwin(t *testing.T) {
	const reach = 90
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 60 {
		got, want := make([]int16, lanes.Row*(1+trial%3)), make([]int16, lanes.Row*(1+trial%3))
		values, trees := make([]uint8, len(got)+reach-1), make([]lanes.Tree, trial)
		for i := range values {
			values[i] = uint8(random.IntN(256))
		}
		largest := 1 << (trial % 16) // The larger leaves make sums saturate.
		for i := range trees {
			for node := range 3 {
				trees[i].Offsets[node], trees[i].Thresholds[node] = random.Int32N(reach), int16(random.IntN(256))
			}
			for leaf := range 4 {
				trees[i].Leaves[leaf] = int16(random.IntN(largest) - largest/3)
			}
		}
		lanes.For(simd.Available()[0]).SoftCascade(got, values, reach, trees, int16(-largest/2))
		if (lanes.ISA{}).SoftCascade(want, values, reach, trees, int16(-largest/2)); !slices.Equal(got, want) {
			t.Fatalf("trial %d: got %v, want %v", trial, got, want)
		}
	}
}
