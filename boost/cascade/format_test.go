package cascade

import (
	"image"
	"image/draw"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/lbp"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// The files in testdata stand for those that users keep: never write them anew, nor change their data.

func storedCascades() map[string]*Cascade {
	squares := Cascade{
		Width: 16, Height: 16,
		Haar: []Haar{
			{Rects: []Rect{{0, 0, 16, 16, -1}, {4, 4, 8, 8, 4}}},
			{Rects: []Rect{{8, 0, 8, 8, -1}, {8, 4, 4, 4, 4}}, Tilted: true},
			{Rects: []Rect{{0, 0, 16, 16, -1}, {0, 0, 8, 8, 2}, {8, 8, 8, 8, 2}}},
		},
		Stages: []Stage{
			{0, []Tree{{[]Node{{Right: -1, Threshold: 1.6}}, []float32{-1, 1}}}},
			{0.125, []Tree{{
				[]Node{{Right: 1, Feature: 1, Threshold: 1e-3}, {Left: -1, Right: -2, Feature: 2, Threshold: 0.7}},
				[]float32{-0.9, 0.75, -0.3},
			}}},
		},
	}
	old := squares // that layout has no recipe
	squares.Recipe = Recipe{
		Features: "all", Variant: boost.Real, HitRate: 0.995, FalseAlarm: 0.4, MaxTrees: 9, Depth: 2, Trim: 0.25,
	}
	return map[string]*Cascade{"haar.xml": &squares, "haar-old.xml": &old, "lbp.xml": {
		Width: 16, Height: 16, UsesLBP: true, LBP: []lbp.Feature{{1, 2, 5, 4}},
		Stages: []Stage{{0.25, []Tree{
			{[]Node{{Right: -1, Codes: boost.CodeSet{1, 0, 6, 0, 0, 0, 0, 1 << 30}}}, []float32{0.5, -2}},
		}}},
		Recipe: Recipe{
			Features: boost.LBP, Variant: boost.Gentle, HitRate: 0.999, FalseAlarm: 0.5, MaxTrees: 200, Depth: 1,
		},
	}}
}

func TestStoredCascadesStillOpenAndDetect(t *testing.T) {
	picture, square := image.NewGray(image.Rect(0, 0, 200, 120)), image.Rect(100, 40, 124, 64)
	draw.Draw(picture, square, image.White, image.Point{}, draw.Src)
	for name, want := range storedCascades() {
		got := sure(Read("testdata/" + name))(t)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s holds\n%+v, want\n%+v", name, got, want)
		}
		score := map[bool]float64{false: 0.75, true: 0.5}[got.UsesLBP]
		found := sure(got.Detect(picture, DetectOptions{}))(t)
		if len(found) != 1 || !square.In(found[0].Box) || found[0].Score != score {
			t.Errorf("%s finds %v, want one box around %v with a score of %v", name, found, square, score)
		}
	}
}

// fixtureData is noise, with the positives a little brighter on the left.
func fixtureData() *Data {
	const side = 6
	random := rand.NewPCG(1, 1)
	noise := func(n int) []uint8 {
		pixels := make([]uint8, n)
		for i := range pixels {
			pixels[i] = uint8(random.Uint64() % 180)
		}
		return pixels
	}
	positives := noise(80 * side * side)
	for i := range positives {
		if i%side < side/2 {
			positives[i] += 30
		}
	}
	return &Data{
		Positives: haar.Images{Width: side, Height: side, Pixels: positives},
		Backgrounds: []Background{{
			Picture: &image.Gray{Pix: noise(90 * 40), Stride: 90, Rect: image.Rect(0, 0, 90, 40)},
			Objects: []image.Rectangle{image.Rect(5, 5, 20, 15)},
		}},
	}
}

var fixtureSettings = Settings{Stages: 4, Target: 1e-9, Negatives: 100, Mirror: true, Jitter: 1, Seed: 3}

// The checkpoint ends in the middle of the second stage.
func TestFormat1CheckpointStillResumes(t *testing.T) {
	const saved = 26
	training := Training{Settings: fixtureSettings}
	want := trained(t, 1, training, fixtureData())
	training.Farm.Checkpoints = farm.Checkpoints{Path: mpitest.CopyOf(t, "testdata/format1.checkpoint")}
	got := trained(t, 3, training, fixtureData())
	if got.Record.Resumed != saved || len(got.Stages) != fixtureSettings.Stages {
		t.Errorf("%d rounds came from the checkpoint, want %d; the stages are %+v",
			got.Record.Resumed, saved, got.Stages)
	}
	if !reflect.DeepEqual(got.Cascade, want.Cascade) || !reflect.DeepEqual(got.Stages, want.Stages) {
		t.Errorf("resuming gives\n%+v\nand an undisturbed run\n%+v", got.Cascade, want.Cascade)
	}
}
