package cascade

import (
	"image"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

const currentSample = `<?xml version="1.0"?>
<opencv_storage><cascade>
<stageType>BOOST</stageType><featureType>HAAR</featureType>
<height>6</height><width>8</width>
<stages><_><stageThreshold>-0.5</stageThreshold><weakClassifiers><_>
<internalNodes>1 0 0 0.25
-1 -2 0 0.75</internalNodes>
<leafValues>-1. 2. 3.</leafValues></_></weakClassifiers></_></stages>
<features><_><rects><_>0 0 8 6 -1.</_><_>0 0 4 6 2.</_></rects><tilted>0</tilted></_></features>
</cascade></opencv_storage>`

const oldSample = `<opencv_storage><old type_id="opencv-haar-classifier"><size>8 6</size><stages><_><trees><_>
<_><feature><rects><_>0 0 8 6 -1.</_></rects></feature><threshold>0.25</threshold>` +
	`<left_node>1</left_node><right_val>-1.</right_val></_>
<_><feature><rects><_>3 0 2 2 1.</_></rects><tilted>1</tilted></feature>` +
	`<threshold>1</threshold><left_val>2.</left_val><right_val>3.</right_val></_>
</_></trees><stage_threshold>-0.5</stage_threshold></_></stages></old></opencv_storage>`

func TestDecodeTakesBOMAndCRLFAndComments(t *testing.T) {
	want := &Cascade{
		Width: 8, Height: 6, Haar: []Haar{{Rects: []Rect{{0, 0, 8, 6, -1}, {0, 0, 4, 6, 2}}}},
		Stages: []Stage{{-0.5, []Tree{
			{[]Node{{Left: 1, Threshold: 0.25}, {Left: -1, Right: -2, Threshold: 0.75}}, []float32{-1, 2, 3}},
		}}},
	}
	file := "\ufeff" + strings.ReplaceAll(currentSample, "\n", "<!-- a <b> -- \xa9 -->\r\n")
	if got := sure(Decode([]byte(file)))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestEncodeRoundTrips(t *testing.T) {
	for seed, s := range cascadeSpecs {
		random := rand.New(rand.NewPCG(uint64(seed), 8))
		c := s.cascade(random, speckled(random, 60, 40), 3)
		c.Recipe = Recipe{
			Features: "all", Variant: boost.Real, HitRate: 0.995, FalseAlarm: 0.4, MaxTrees: 9, Depth: 3, Trim: 0.25,
		}
		if s.usesLBP {
			c.Recipe.Features = boost.LBP
		}
		// The shortest digits of the first come back wrong by way of a double.
		c.Stages[0].Threshold, c.Stages[1].Threshold = 7.038531e-26, 1e20
		if got := sure(Decode(sure(c.Encode())(t)))(t); !reflect.DeepEqual(got, c) {
			t.Errorf("%s: got\n%+v, not\n%+v", s.name, got, c)
		}
		old, err := c.EncodeOld()
		if (err != nil) != s.usesLBP {
			t.Fatalf("%s in the old layout: %v", s.name, err)
		}
		if c.Recipe = (Recipe{}); err == nil && !reflect.DeepEqual(sure(Decode(old))(t), c) {
			t.Errorf("%s changes in the old layout", s.name)
		}
	}
}

func TestDecodeNamesLineAndCause(t *testing.T) {
	for _, c := range []struct{ file, old, broken, want string }{
		{"", "", " ", "line 1: the file is empty"},
		{"", "", "{}", "line 1: it is not XML"},
		{"", "", "\n<!DOCTYPE html><html>", "line 1: it is a web page"},
		{"", "", "<annotation/>", "line 1: it is not a cascade"},
		{"", "", "<opencv_storage>\n<params/></opencv_storage>", "line 2: it holds only the settings"},
		{"", "", "<opencv_storage>\n<stage3><weakClassifiers/></stage3></opencv_storage>",
			"line 2: <stage3> is one stage"},
		{currentSample, "</cascade></opencv_storage>", "", "line 10: the file ends inside the <cascade> of line 2"},
		{currentSample, "</width>", "</height>", "line 4: </height> does not close"},
		{currentSample, "HAAR", "HOG", "line 3: HOG cascades cannot be run"},
		{currentSample, "HAAR", "LBP", "line 9: <_> has no <rect>"},
		{currentSample, ">8<", ">2000000000<", "line 4: a window of 2000000000x6 is out of range"},
		{currentSample, ">8<", ">8.5<", `line 4: "8.5" in <width> is not a 32-bit integer`},
		{currentSample, "-0.5", "1e60", `line 5: "1e60" in <stageThreshold> is not a finite number`},
		{currentSample, " 0.75", "", "line 6: <internalNodes> holds 7 values"},
		{currentSample, "-1 -2 0", "1 -2 0", "line 6: node 1 has the child 1"},
		{currentSample, "-1 -2 0", "-1 -3 0", "line 6: node 1 has the child -3"},
		{currentSample, "-1 -2 0", "-1 -2 1", "line 6: there is no feature 1"},
		{currentSample, " 3.<", "<", "line 6: a tree has 2 nodes and 2 leaves"},
		{currentSample, "0 0 4 6", "5 0 4 6", "line 9: the rectangle 5 0 4 6 is not inside the 8x6 window"},
		{oldSample, "3 0 2 2", "1 0 2 2", "line 3: the tilted rectangle 1 0 2 2 is not inside"},
		{oldSample, "3 0 2 2", "3 3 2 2", "line 3: the tilted rectangle 3 3 2 2 is not inside"},
		{oldSample, "<left_node>1", "<left_node>0", "line 2: <left_node> is 0"},
		{oldSample, "<left_val>2.</left_val>", "", "line 3: <_> has no <left_val>"},
	} {
		_, err := Decode([]byte(strings.Replace(c.file, c.old, c.broken, 1)))
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestReadTakesStockCascades(t *testing.T) {
	for _, path := range stockFiles(t) {
		if _, err := Read(path); err != nil {
			t.Error(err)
		}
	}
}

func TestReadTakesOrExplainsUsersFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(mpitest.Shared(t, "data/opencv"), "*", "*", "*.xml"))
	for _, path := range paths {
		_, err := Read(path)
		explained := err != nil && strings.HasPrefix(err.Error(), path+": line 3: ") &&
			strings.HasSuffix(err.Error(), "cascade.xml beside it")
		if whole := strings.Contains(filepath.Base(path), "cascade"); whole && err != nil || !whole && !explained {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// Whatever decodes can be run, with the evaluator's verdicts, and written.
func FuzzDecode(f *testing.F) {
	random := rand.New(rand.NewPCG(9, 10))
	picture := speckled(random, 30, 20)
	f.Add([]byte(currentSample))
	f.Add([]byte(oldSample))
	f.Add(sure(cascadeSpec{width: 6, height: 6, nodes: 2, usesLBP: true}.cascade(random, picture, 1).Encode())(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		c, err := Decode(file)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Errorf("no line in %v", err)
			}
			return
		}
		checkSweeps(t, c, []*image.Gray{picture}, 2, true)
		sure(Decode(sure(c.Encode())(t)))(t)
	})
}
