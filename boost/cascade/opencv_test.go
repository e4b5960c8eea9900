package cascade

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// question asks cv2 to detect, or to resize the picture if there is no cascade.
type question struct {
	Cascade          string
	Width, Height    int
	Pixels           []uint8
	Scale            float64
	Neighbors        int
	MinSize, MaxSize [2]int
}

type answer struct {
	Boxes  [][4]int
	Pixels []uint8
}

const answering = `
import base64, json, sys
import cv2, numpy
cv2.setNumThreads(1)
answers = []
for q in json.load(sys.stdin):
    picture = numpy.frombuffer(base64.b64decode(q["Pixels"]), numpy.uint8).reshape(q["Height"], q["Width"])
    if q["Cascade"]:
        boxes = cv2.CascadeClassifier(q["Cascade"]).detectMultiScale(
            picture, q["Scale"], q["Neighbors"], 0, q["MinSize"], q["MaxSize"])
        answers.append({"Boxes": numpy.asarray(boxes).tolist()})
    else:
        resized = cv2.resize(picture, q["MaxSize"], interpolation=cv2.INTER_LINEAR_EXACT)
        answers.append({"Pixels": base64.b64encode(resized.tobytes()).decode()})
json.dump(answers, sys.stdout)
`

// stockCascades is where Debian's opencv-data puts them.
const stockCascades = "/usr/share/opencv4"

func stockFiles(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(stockCascades, "*cascades", "*.xml"))
	if len(paths) == 0 {
		mpitest.Need(t, "opencv-data") // no program has that name, so this reports the package as missing
	}
	return paths
}

func ask(t *testing.T, questions []question) (answers []answer) {
	t.Helper()
	var complaint strings.Builder
	command := exec.CommandContext(t.Context(), mpitest.NeedOpenCV(t), "-c", answering)
	command.Stdin, command.Stderr = bytes.NewReader(sure(json.Marshal(questions))(t)), &complaint
	output, err := command.Output()
	if err = cmp.Or(err, json.Unmarshal(output, &answers)); err != nil || len(answers) != len(questions) {
		t.Fatalf("cv2 gave %d answers to %d questions: %v\n%s", len(answers), len(questions), err, &complaint)
	}
	return answers
}

// sure stops the test at an error, as in sure(os.ReadFile(path))(t).
func sure[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// trial is a detection to repeat with the same cascade in a file.
type trial struct {
	cascade *Cascade
	path    string
	picture *image.Gray
	options DetectOptions
}

func compareWithCV2(t *testing.T, trials []trial, leastBoxes int) {
	t.Helper()
	var questions []question
	for _, tr := range trials {
		o := tr.options
		questions = append(questions, question{
			tr.path, tr.picture.Rect.Dx(), tr.picture.Rect.Dy(), tr.picture.Pix,
			cmp.Or(o.Scale, 1.1), max(0, cmp.Or(o.Neighbors, 3)),
			[2]int{o.MinSize.X, o.MinSize.Y}, [2]int{o.MaxSize.X, o.MaxSize.Y},
		})
	}
	boxes := 0
	for i, want := range ask(t, questions) {
		var got [][4]int
		tr := trials[i]
		for _, d := range sure(tr.cascade.Detect(tr.picture, tr.options))(t) {
			got = append(got, [4]int{d.Box.Min.X, d.Box.Min.Y, d.Box.Dx(), d.Box.Dy()})
		}
		inOrder := func(a, b [4]int) int { return slices.Compare(a[:], b[:]) }
		slices.SortFunc(got, inOrder)
		slices.SortFunc(want.Boxes, inOrder)
		if boxes += len(got); !slices.Equal(got, want.Boxes) {
			t.Errorf("%s on %v with %+v: %d boxes, and cv2 has %d:\n%.300s\n%.300s",
				filepath.Base(tr.path), tr.picture.Rect, tr.options,
				len(got), len(want.Boxes), fmt.Sprint(got), fmt.Sprint(want.Boxes))
		}
	}
	if boxes < leastBoxes {
		t.Errorf("%d boxes are too few to tell", boxes)
	}
}

func TestCV2AgreesOnWhatWeEncode(t *testing.T) {
	t.Parallel()
	var trials []trial
	for seed, s := range cascadeSpecs {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		picture := speckled(random, 70+random.IntN(40), 200+random.IntN(40))
		c := s.cascade(random, picture, 7)
		files := map[string][]byte{" current.xml": sure(c.Encode())(t)}
		if !s.usesLBP {
			files[" old.xml"] = sure(c.EncodeOld())(t)
		}
		for layout, file := range files {
			path := filepath.Join(t.TempDir(), s.name+layout)
			if err := os.WriteFile(path, file, 0o644); err != nil {
				t.Fatal(err)
			}
			for _, options := range []DetectOptions{
				{Neighbors: Ungrouped, Threads: 3}, // window for window
				{Neighbors: Ungrouped, Scale: 2, ISA: "go"},
				{Neighbors: Ungrouped, MinSize: image.Pt(41, 41), MaxSize: image.Pt(41, 41)},
				{Neighbors: 1, Scale: 1.3},
				{MinSize: image.Pt(30, 15), MaxSize: image.Pt(50, 60)},
			} {
				trials = append(trials, trial{c, path, picture, options})
			}
		}
	}
	compareWithCV2(t, trials, 5000)
}

func TestCV2AgreesOnStockCascades(t *testing.T) {
	t.Parallel()
	scenes, _ := filepath.Glob(filepath.Join(mpitest.Shared(t, "data/scenes/images"), "*"))
	users, _ := filepath.Glob(filepath.Join(mpitest.Shared(t, "data/opencv"), "*", "*", "*cascade*.xml"))
	var trials []trial
	for i, path := range append(stockFiles(t), users...) {
		picture := sure(gray.Load(scenes[i%len(scenes)]))(t)
		picture = gray.Resize(picture, picture.Rect.Size().Mul(400).Div(max(400, picture.Rect.Dx(), picture.Rect.Dy())))
		trials = append(trials, trial{sure(Read(path))(t), path, picture, DetectOptions{Neighbors: Ungrouped}})
	}
	compareWithCV2(t, trials, 500)
}

func TestCV2ShrinksAlike(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(6, 7))
	var questions []question
	for range 200 {
		picture := speckled(random, 6+random.IntN(300), 6+random.IntN(40))
		size := enlarged(picture.Rect.Size(), 1/(1+float32(random.IntN(50))/10))
		questions = append(questions, question{
			Width: picture.Rect.Dx(), Height: picture.Rect.Dy(), Pixels: picture.Pix, MaxSize: [2]int{size.X, size.Y},
		})
	}
	var s resizer
	for i, want := range ask(t, questions) {
		q := questions[i]
		picture := &image.Gray{Pix: q.Pixels, Stride: q.Width, Rect: image.Rect(0, 0, q.Width, q.Height)}
		size := image.Pt(q.MaxSize[0], q.MaxSize[1])
		if !bytes.Equal(s.part(picture, size, image.Rectangle{Max: size}).Pix, want.Pixels) {
			t.Errorf("%v at %v differs", picture.Rect, size)
		}
	}
}
