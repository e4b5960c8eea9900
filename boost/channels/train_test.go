package channels_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost/channels"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/farm"
)

// photos has a red bar on each, and a green one that is just as bright.
func photos(seed uint64, count int) (all []channels.Photo) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		picture, height := image.NewRGBA(image.Rect(0, 0, 90, 60)), 22+random.IntN(10)
		for i := range picture.Pix {
			picture.Pix[i] = uint8(max(160+random.IntN(60), 255*(i%4/3)))
		}
		var bars [2]image.Rectangle
		for i, side := 0, random.IntN(2); i < len(bars); i, side = i+1, 1-side {
			bars[i] = image.Rect(0, 0, height/2, height).Add(image.Pt(45*side+random.IntN(28), random.IntN(28)))
			paint := image.NewUniform([]color.RGBA{{200, 40, 40, 255}, {40, 122, 40, 255}}[i])
			draw.Draw(picture, bars[i], paint, image.Point{}, draw.Src)
		}
		all = append(all, channels.Photo{Picture: picture, Objects: bars[:1]})
	}
	return all
}

func small() channels.Training {
	return channels.Training{
		Settings: channels.Settings{Trees: 32, Negatives: 300, Copies: 8, Mirror: true},
		Decode:   func(file []byte) (image.Image, error) { return png.Decode(bytes.NewReader(file)) },
	}
}

func train(
	ctx context.Context, t *testing.T, training channels.Training, ranks int, all []channels.Photo,
) ([]byte, error) {
	t.Helper()
	result, err := mpitest.InProcess(t, ranks, func(c comm.Comm) (*channels.Result, error) {
		load := func() (*channels.Data, error) { return &channels.Data{Photos: all}, nil }
		return channels.Train(ctx, c, training, load)
	})
	if err != nil {
		return nil, err
	}
	return result.Detector.Encode()
}

func trained(t *testing.T, all []channels.Photo) (*channels.Detector, []byte) {
	t.Helper()
	text, err := train(t.Context(), t, small(), 1, all)
	if err != nil {
		t.Fatal(err)
	}
	d, err := channels.Decode(text)
	if err != nil {
		t.Fatal(err)
	}
	return d, text
}

func precisionOn(t *testing.T, d *channels.Detector, all []channels.Photo, options channels.DetectOptions) float64 {
	t.Helper()
	var scenes []channels.Scene
	for _, p := range all {
		found, err := d.Detect(p.Picture, options)
		if err != nil {
			t.Fatal(err)
		}
		scenes = append(scenes, channels.Scene{Objects: p.Objects, Found: found})
	}
	return channels.AveragePrecision(scenes, 0.5)
}

func TestADetectorFindsItsColour(t *testing.T) {
	d, _ := trained(t, photos(1, 12))
	if ap := precisionOn(t, d, photos(2, 10), channels.DetectOptions{}); ap < 0.9 || d.Validation.Photos != 2 {
		t.Errorf("the average precision is %.2f, after the validation %+v", ap, d.Validation)
	}
	if ap := precisionOn(t, d, photos(2, 3), channels.DetectOptions{MinSize: image.Pt(0, 56)}); ap > 0 {
		t.Errorf("boxes of twice the height have an average precision of %.2f", ap)
	}
	p := photos(3, 1)[0]
	part := p.Picture.(*image.RGBA).SubImage(p.Objects[0].Inset(-6))
	want, _ := d.Detect(part, channels.DetectOptions{ISA: "go", Threads: 1})
	got, _ := d.Detect(part, channels.DetectOptions{Threads: 3})
	if len(got) == 0 || !got[0].Box.Overlaps(p.Objects[0]) || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("found %v and %v around %v", got, want, p.Objects)
	}
	for _, size := range []image.Point{{}, {d.Window[0] - 1, 100}} {
		found, err := d.Detect(image.NewGray(image.Rectangle{Max: size}), channels.DetectOptions{})
		if found != nil || err != nil {
			t.Errorf("a photo of %v gives %v, %v", size, found, err)
		}
	}
}

func TestCropsAndBackgroundsGiveADetector(t *testing.T) {
	var all []channels.Photo
	for _, p := range photos(1, 12) {
		picture := p.Picture.(*image.RGBA)
		crop := image.NewRGBA(p.Objects[0].Inset(-4).Intersect(picture.Rect))
		draw.Draw(crop, crop.Rect, picture, crop.Rect.Min, draw.Src)
		all = append(all, channels.Photo{Picture: crop, IsCrop: true})
		all = append(all, channels.Photo{Picture: picture, Ignored: p.Objects})
	}
	d, _ := trained(t, all)
	p := photos(2, 1)[0]
	found, _ := d.Detect(p.Picture, channels.DetectOptions{})
	if len(found) == 0 || !found[0].Box.Overlaps(p.Objects[0]) {
		t.Errorf("found %v, want %v", found, p.Objects)
	}
}

func TestOneDetectorHoweverItIsTrained(t *testing.T) {
	all, folder := photos(1, 12), t.TempDir()
	_, want := trained(t, all)
	for i, p := range all {
		var file bytes.Buffer
		path := filepath.Join(folder, fmt.Sprint(i))
		all[i] = channels.Photo{Path: path, Size: p.Picture.Bounds().Size(), Objects: p.Objects}
		if err := errors.Join(png.Encode(&file, p.Picture), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	training := small()
	training.ISA, training.Farm.Threads = "go", 2
	training.Farm.Checkpoints.Path = filepath.Join(folder, "checkpoint")
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	training.OnRound = func(pass channels.PassReport, _ float64) {
		if pass.Pass == 3 && pass.Trees == 5 {
			stop(farm.ErrInterrupted)
		}
	}
	training.Farm.Checkpoints.Every = math.MaxInt64
	if _, err := train(ctx, t, training, 3, all); !errors.As(err, new(*farm.SavedError)) {
		t.Fatalf("the interruption gives %v", err)
	}
	training.ISA, training.Farm.Threads, training.OnRound = "", 1, nil
	if got, err := train(t.Context(), t, training, 11, all); err != nil || !bytes.Equal(got, want) {
		t.Errorf("another detector, or %v", err)
	}
}

func TestUnfitBoxesAreRefused(t *testing.T) {
	for want, boxAt := range map[string]func(i int) image.Rectangle{
		"too few":    func(i int) image.Rectangle { return image.Rect(0, 0, 20, 20*min(i/9, 1)) },
		"too small":  func(int) image.Rectangle { return image.Rect(0, 0, 5, 5) },
		"too varied": func(i int) image.Rectangle { return image.Rect(0, 0, 10+i%2*40, 50-i%2*40) },
	} {
		all := photos(1, 12)
		for i := range all {
			if all[i].Objects = nil; !boxAt(i).Empty() {
				all[i].Objects = []image.Rectangle{boxAt(i)}
			}
		}
		_, err := train(t.Context(), t, small(), 2, all)
		if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSizesWithoutBoxesAreRefused(t *testing.T) {
	training := small()
	training.MinSize = 50
	_, err := train(t.Context(), t, training, 1, photos(1, 12))
	if err == nil || !strings.Contains(err.Error(), "range") {
		t.Errorf("got %v", err)
	}
}

func TestDamagedDetectorsAreRefused(t *testing.T) {
	d := channels.Detector{Floor: -2, Trees: []channels.Tree{{Features: [3]int{1, 2, 3}}}}
	d.Window, d.Cell, d.MinSize, d.Overlap = [2]int{8, 8}, 4, 8, 0.5
	text, err := d.Encode()
	if _, errAgain := channels.Decode(text); err != nil || errAgain != nil {
		t.Fatal(err, errAgain)
	}
	for _, damage := range [][3]string{
		{`"format": 1`, `"format": 2`, "format 2"}, {`"kind"`, `"sort"`, "not a detector"},
		{"[1,2,3]", "[1,2,40]", "0 to 39"}, {"[1,2,3]", "[1,2]", "3 features"}, {"[0,0,0]", "[0,0,256]", "line"},
		{`"cell": 4`, `"cell": 0`, "cell"}, {`"min_size": 8`, `"min_size": 1e-9`, "least size"},
		{`"floor"`, `"flor"`, "floor"}, {"\n  ]", "", "not valid JSON"},
	} {
		_, err := channels.Decode(bytes.Replace(text, []byte(damage[0]), []byte(damage[1]), 1))
		if err == nil || !strings.Contains(err.Error(), damage[2]) {
			t.Errorf("%s gives %v, want %q", damage[1], err, damage[2])
		}
	}
}

func TestAveragePrecisionTakesTheBestPrecisionFromEachRecallOn(t *testing.T) {
	at := func(x int) image.Rectangle { return image.Rect(x, 0, x+10, 10) }
	scene := channels.Scene{Objects: []image.Rectangle{at(0), at(20), at(40), at(60)}}
	scene.Ignored = []image.Rectangle{at(80)}
	// These are right, taken already, ignored, too far off, right and right.
	for i, x := range []int{0, 1, 81, 25, 22, 40} {
		scene.Found = append(scene.Found, channels.Detection{Box: at(x), Score: float64(-i)})
	}
	if got, want := channels.AveragePrecision([]channels.Scene{scene}, 0.5), (1+0.6+0.6)/4; math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A program detects in any image.Image, with a detector that it has trained or read with Load.
func Example() {
	load := func() (*channels.Data, error) { return &channels.Data{Photos: photos(1, 12)}, nil }
	result, err := channels.Train(context.Background(), local.New(1)[0], small(), load)
	if err != nil {
		panic(err)
	}
	photo := photos(2, 1)[0]
	found, _ := result.Detector.Detect(photo.Picture, channels.DetectOptions{})
	fmt.Println(found[0].Box.Overlaps(photo.Objects[0]))
	// Output: true
}
