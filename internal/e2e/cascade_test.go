package e2e_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func writePictures(t *testing.T, folder string, count, width, height int, pixel func(x, y int) uint8) {
	t.Helper()
	if err := os.MkdirAll(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	for i := range count {
		file := fmt.Appendf(nil, "P5 %d %d 255\n", width, height)
		for at := range width * height {
			file = append(file, pixel(at%width, at/width))
		}
		writeFile(t, filepath.Join(folder, fmt.Sprint(i, ".pgm")), file)
	}
}

// enterNoisyCorners enters a folder with pos/ and pos.vec of 12x9, and neg/ and bg.txt.
func enterNoisyCorners(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(8, 8))
	writePictures(t, "pos", 150, 12, 9, func(x, y int) uint8 {
		return uint8(random.IntN(200) + 20*max(0, 2-x/3-y/3))
	})
	writePictures(t, "neg", 3, 160, 120, func(int, int) uint8 { return uint8(random.IntN(200)) })
	writeFile(t, "bg.txt", []byte("neg/0.pgm\nneg/1.pgm\nneg/2.pgm\n"))
	alone(t, strings.Fields("export --pos pos --out pos.vec")...).must(t)
}

func cascadeIn(t *testing.T, folder string) []byte {
	t.Helper()
	return must(os.ReadFile(filepath.Join(folder, "cascade.xml")))(t)
}

func TestOneCascadeOnAnyRanksAndAfterAResume(t *testing.T) {
	enterNoisyCorners(t)
	for _, features := range []string{"all", "lbp"} {
		line := func(out, more string) []string {
			const common = "cascade --pos pos --neg neg --negatives 300 --stages 5 --target-acceptance 1e-9"
			return strings.Fields(fmt.Sprintf("%s --features %s --out %[2]s/%s %s", common, features, out, more))
		}
		alone(t, line("alone", "")...).must(t)
		launch(t, mpitest.OpenMPI, 3, line("three", "--report run.json")...).must(t)
		launch(t, mpitest.MPICH, 2, line("resumed", "--stages 2 --checkpoint "+features+"/job")...).must(t)
		resumed := launch(t, mpitest.OpenMPI, 5, line("resumed", "--checkpoint "+features+"/job")...)
		refused := alone(t, line("other", "--seed 1 --checkpoint "+features+"/job")...)
		refused.endsWith(t, 2, "^gridboost: [^:]*"+features+"/job") // It must blame the checkpoint, not the data.
		want := cascadeIn(t, features+"/alone")
		if !bytes.Equal(cascadeIn(t, features+"/three"), want) ||
			!bytes.Equal(cascadeIn(t, features+"/resumed"), want) ||
			bytes.Count(want, []byte("<stageThreshold>")) != 5 || !strings.Contains(resumed.stderr, "resuming") {
			t.Errorf("%s: the cascades differ, or lack stages:\n%s", features, resumed.stderr)
		}
		record := fromJSON[struct{ Stages []struct{ Trees int } }](t, string(must(os.ReadFile("run.json"))(t)))
		if len(record.Stages) != 5 || record.Stages[4].Trees == 0 {
			t.Errorf("the record has the stages %v", record.Stages)
		}
	}
}

func TestTraincascadeIsCascadeWithOtherFlags(t *testing.T) {
	enterNoisyCorners(t)
	const line = "traincascade -data old -vec pos.vec -bg bg.txt -w 12 -h 9 -numPos 150 -numNeg 200 " +
		"-mode CORE -bt RAB -maxDepth 2 -weightTrimRate 0.75 -precalcValBufSize 64 -numStages "
	alone(t, strings.Fields(line+"2")...).must(t)
	longer := alone(t, strings.Fields(line+"3 --kernel scan")...)
	alone(t, strings.Fields("cascade --out new --pos pos.vec --neg bg.txt --window 12x9 --negatives 200 "+
		"--features core --variant real --hit-rate 0.995 --depth 2 --trim 0.25 "+
		"--max-trees 100 --stages 3 --target-acceptance 0.0625")...).must(t)
	if !bytes.Equal(cascadeIn(t, "old"), cascadeIn(t, "new")) ||
		!regexp.MustCompile(`(?s)precalcValBufSize has no effect.*resuming`).MatchString(longer.stderr) {
		t.Errorf("the cascades differ, or the notices are missing:\n%s", longer.stderr)
	}
	alone(t, strings.Fields(line+"3 -baseFormatSave")...).must(t)
	exported := alone(t, strings.Fields("export --cascade new/cascade.xml --layout old")...).must(t)
	if exported != string(cascadeIn(t, "old")) {
		t.Error("the old layouts differ")
	}
}

func TestCascadeRequestsThatCannotBeMet(t *testing.T) {
	enterNoisyCorners(t)
	writePictures(t, "flat", 3, 60, 60, func(x, _ int) uint8 { return uint8(x / 4) })
	writeFile(t, "params.xml", nil)
	legacy := "traincascade -data out -vec pos.vec -bg bg.txt -w 12 -h 9 -numPos 100 "
	for line, want := range map[string]string{
		legacy + "-numPos 2000":                              "2000 positives are asked for, but there are only 150",
		legacy + "-numstage 3":                               "did you mean -numStages?",
		legacy + "-numNeg":                                   "needs an argument",
		legacy + "-numNeg 0":                                 "-numNeg must be more than 0",
		legacy + "-bt LB":                                    "-bt LB cannot be honoured",
		legacy + "-featureType HOG":                          "HOG cannot be honoured",
		legacy + "-featureType LBP -baseFormatSave":          "-baseFormatSave cannot be honoured",
		legacy + "-w 24":                                     "108",
		legacy + "-data .":                                   "holds a run of opencv_traincascade",
		"export --pos pos --out neg/0.pgm":                   "names an image",
		"train --pos pos.vec --neg pos --out pos.vec":        "are the same file",
		"traincascade":                                       "-data is required",
		"cascade --pos pos --neg flat --out out":             "the backgrounds are exhausted",
		"cascade --pos pos --out out":                        "give pictures without the object",
		"cascade --pos pos --neg neg --out out --stages 0":   "--stages must be more than 0",
		"cascade --pos pos --neg neg --out out --hit-rate 9": "out of range",
		"cascade --pos pos --neg neg --out bg.txt":           "cannot create the output folder",
	} {
		o := alone(t, strings.Fields(line)...)
		if _, err := os.Stat("out/cascade.xml"); o.status != 2 || !strings.Contains(o.stderr, want) || err == nil {
			t.Errorf("%s: want status 2 and %q; got %d and\n%s", line, want, o.status, o.stderr)
		}
	}
}

func TestEasyDataEndsWithTheReason(t *testing.T) {
	t.Chdir(t.TempDir())
	writePictures(t, "pos", 50, 24, 24, func(x, y int) uint8 { return uint8(255 * ((x/4 + y/4) % 2)) })
	writePictures(t, "neg", 3, 100, 100, func(x, y int) uint8 { return uint8(2*x + y/2) })
	for _, features := range []string{"basic", "lbp"} {
		o := alone(t, strings.Fields("cascade --pos pos --neg neg --out out --features "+features)...)
		if o.must(t); !strings.Contains(o.stderr, "the backgrounds are exhausted") {
			t.Errorf("%s:\n%s", features, o.stderr)
		}
	}
}

// Two of the workers run in folders where the backgrounds are missing, or are other pictures of the same length.
func TestWorkersNeedNotSeeTheBackgrounds(t *testing.T) {
	enterNoisyCorners(t)
	writeFile(t, "neg/cut.pgm", []byte("P5 40 40 255\nxx"))
	writePictures(t, "other/neg", 3, 160, 120, func(x, y int) uint8 { return uint8(x * y) })
	const line = "cascade --pos pos --neg neg --negatives 200 --stages 5 --features lbp --mirror --max-side 150 --out "
	alone(t, strings.Fields(line+"alone")...).must(t)
	own := strings.Fields(line + "spread --sched static")
	arguments := own
	for _, folder := range []string{"other", "pos"} {
		in := []string{":", "-n", "1", "-wdir", must(filepath.Abs(folder))(t), build(t, mpitest.OpenMPI)}
		arguments = slices.Concat(arguments, in, own)
	}
	got := launch(t, mpitest.OpenMPI, 2, arguments...)
	if got.must(t); !bytes.Equal(cascadeIn(t, "spread"), cascadeIn(t, "alone")) ||
		!strings.Contains(got.stderr, "1 of 4 backgrounds cannot be read and are left out; the first is neg/cut.pgm") ||
		!strings.Contains(got.stderr, "and 3 backgrounds") {
		t.Errorf("the cascades differ, or the notices are wrong:\n%s", got.stderr)
	}
}
