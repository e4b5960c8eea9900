package e2e_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// writeRedSquares writes PPM photos with a red and a green square of one grey level, and lists the red ones.
func writeRedSquares(t *testing.T, folder string, seed uint64, count int) (list string) {
	const width, height = 96, 64
	random := rand.New(rand.NewPCG(seed, 1))
	must(0, os.MkdirAll(folder, 0o777))(t)
	var lines []byte
	for i := range count {
		var squares [2]image.Rectangle
		for k := range squares {
			side, corner := 18+random.IntN(6), image.Pt(4+48*((i+k)%2)+random.IntN(16), 4+random.IntN(32))
			squares[k] = image.Rect(0, 0, side, side).Add(corner)
		}
		file := fmt.Appendf(nil, "P6 %d %d 255\n", width, height)
		for at := range width * height {
			pixel := [3]int{60, 60, 60}
			if p := image.Pt(at%width, at/width); p.In(squares[0]) {
				pixel = [3]int{200, 80, 90}
			} else if p.In(squares[1]) {
				pixel = [3]int{43, 160, 90}
			}
			for _, level := range pixel {
				file = append(file, uint8(level+random.IntN(40)))
			}
		}
		writeFile(t, filepath.Join(folder, fmt.Sprint(i, ".ppm")), file)
		lines = fmt.Appendf(lines, "%d.ppm 1 %d %d %d %[4]d\n", i, squares[0].Min.X, squares[0].Min.Y, squares[0].Dx())
	}
	list = filepath.Join(folder, "info.dat")
	writeFile(t, list, lines)
	return list
}

func TestChannelDetector(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	photos, scenes := writeRedSquares(t, in("train"), 1, 24), writeRedSquares(t, in("test"), 2, 8)
	train := func(out string, more ...string) []string {
		common := strings.Fields("cascade --features channels --trees 32 --copies 8 --negatives 300")
		return slices.Concat(common, []string{"--pos", photos, "--out", in(out)}, more)
	}
	first := alone(t, train("alone", "--checkpoint", in("job"))...)
	first.must(t)
	launch(t, mpitest.OpenMPI, 3, train("three", "--report", in("run.json"))...).must(t)
	alone(t, train("virtual", "--virtual-workers=4")...).must(t)
	resumed := alone(t, train("resumed", "--checkpoint", in("job"))...)
	detector := in("alone/detector.json")
	want := must(os.ReadFile(detector))(t)
	for _, other := range []string{"three", "virtual", "resumed"} {
		if !bytes.Equal(must(os.ReadFile(in(other+"/detector.json")))(t), want) {
			t.Errorf("the detector in %s differs", other)
		}
	}
	if !strings.Contains(first.stderr, "--window ") || !strings.Contains(first.stderr, "--min-score") ||
		!strings.Contains(resumed.stderr, "resuming") {
		t.Errorf("notices are missing:\n%s%s", first.stderr, resumed.stderr)
	}
	record := fromJSON[struct{ Stages []struct{ Trees int } }](t, string(must(os.ReadFile(in("run.json")))(t)))
	if passes := record.Stages; len(passes) == 0 || passes[len(passes)-1].Trees != 32 {
		t.Errorf("the record has the passes %v", passes)
	}

	for _, file := range []string{detector, filepath.Join(checkout, "internal/e2e/testdata/format1/detector.json")} {
		text := alone(t, "eval", "--cascade", file, "--scenes", scenes, "--iou=0.5", "--json").must(t)
		if e := fromJSON[struct{ AP, Recall float64 }](t, text); e.AP < 0.95 || e.Recall != 1 {
			t.Errorf("%s: %s", file, text)
		}
	}

	// Each frame is drawn inside its box, so its corner tells whether the box was drawn.
	detect := func(more ...string) (boxes [][4]int, scores []float64, drawing image.Image) {
		line := []string{"detect", "--cascade", detector, "--json", "--draw", in("drawn"), in("test/0.ppm")}
		found := fromJSON[[]struct {
			Boxes  [][4]int
			Scores []float64
		}](t, alone(t, append(line, more...)...).must(t))[0]
		return found.Boxes, found.Scores, must(png.Decode(bytes.NewReader(must(os.ReadFile(in("drawn/0.png")))(t))))(t)
	}
	green, least := color.RGBA{G: 255, A: 255}, fromJSON[struct {
		MinScore float64 `json:"min_score"`
	}](t, string(want)).MinScore
	boxes, scores, drawing := detect()
	if len(boxes) == 0 || scores[0] < least {
		t.Fatalf("the scores %v do not reach %v", scores, least)
	}
	for i, box := range boxes {
		if drawn := drawing.At(box[0], box[1]) == green; drawn != (scores[i] >= least) {
			t.Errorf("a box of score %v is drawn: %v; the least score is %v", scores[i], drawn, least)
		}
	}
	none, _, drawing := detect("--min-score", fmt.Sprint(scores[0]+1))
	if photo := must(gray.LoadColor(in("test/0.ppm")))(t); len(none) > 0 ||
		!bytes.Equal(gray.OnWhite(drawing).Pix, gray.OnWhite(photo).Pix) {
		t.Errorf("--min-score leaves the boxes %v, or changes the photo", none)
	}

	writeFile(t, in("cut"), want[:len(want)/2])
	writeFile(t, in("newer"), bytes.Replace(want, []byte(`"format": 1`), []byte(`"format": 2`), 1))
	few := writeRedSquares(t, in("few"), 3, 2)
	for cause, line := range map[string][]string{
		"--stages is for Haar":    train("out", "--stages=2"),
		"--trees goes with":       {"cascade", "--trees=3", "--pos", photos, "--out", in("out")},
		"--cell must be more":     train("out", "--cell=0"),
		"info.dat: too few boxes": train("out", "--pos", few),
		"gives no negatives":      train("out", "--no-photo-negatives"),
		"use cascade --features":  {"train", "--features=channels", "--pos", photos, "--out", in("model")},
		"XML cannot hold":         {"export", "--cascade", detector},
		"--neighbors is for XML":  {"detect", "--cascade", detector, "--neighbors=1", in("test")},
		"such as .*detector.json": {"detect", "--cascade", in("alone"), in("test")},
		"cut: .*line":             {"detect", "--cascade", in("cut"), in("test")},
		"newer: .*format 2":       {"eval", "--cascade", in("newer"), "--scenes", scenes},
	} {
		alone(t, line...).endsWith(t, 2, cause)
	}
}
