package boost

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
)

const smallModel = `{"format":1,"window":[2,1],"normalize":"none","classes":["a","b"],"stumps":[
{"feature":{"rects":[[0,0,2,1,-1],[1,0,1,1,2]]},"threshold":3,"below":-1,"above":0.5,"error":0.25}
]}
`

func TestModelFileByHand(t *testing.T) {
	m := must[Model](t)(DecodeModel([]byte(smallModel)))
	if file := encode(t, m); string(file) != smallModel {
		t.Errorf("written back as %s", file)
	}
	// A value equal to the threshold is above.
	scores, err := m.Score(haar.Images{Width: 2, Height: 1, Pixels: []byte{1, 3, 1, 4, 9, 0}})
	if want := []float64{-1, 0.5, -1}; err != nil || !slices.Equal(scores, want) {
		t.Errorf("scores %v and %v, want %v", scores, err, want)
	}
	_, err = m.Score(haar.Images{Width: 1, Height: 2, Pixels: []byte{1, 3}})
	wantError(t, err, "window is 2x1")
}

func TestModelFileKeepsEveryBit(t *testing.T) {
	e := noisyImages()
	e.Classes = [2]string{`"}`, "é\n"}
	m := train(t, 1, Training{Settings: Settings{Variant: Real, Rounds: 20}}, e).Model
	if back := must[Model](t)(DecodeModel(encode(t, m))); !reflect.DeepEqual(back, m) {
		t.Errorf("wrote %+v, read %+v", m, back)
	}
}

func TestBadModelFilesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`"format":1`, `"format":3`, "format 3"},
		{`"format":1,`, ``, `"format" is missing`},
		{`"format":1`, `"format":1,"kind":"forest"`, `kind "forest"`},
		{`"stumps"`, `"trees"`, `"stumps" is missing`},
		{`"b"`, `"b","c"`, "3 classes"},
		{`[2,1],`, `[2,1,3],`, "a width and a height"},
		{`[2,1],`, `[2000,1],`, "out of range"},
		{`"none"`, `"variance"`, "too small"},
		{`"normalize"`, `"other"`, `"normalize" is missing`},
		{`[2,1],`, `[2.5,1],`, "a width and a height"},
		{`"none"`, `"mean"`, "unknown normalization"},
		{`"error"`, `"if_below":{},"error"`, `"if_below" needs format 2`},
		{`"format":1`, `"format":1,"probability_scale":-1`, "is negative"},
		{`"error"`, `"left"`, `stump 1: the field "left"`},
		{`"rects"`, `"warped":true,"rects"`, `the field "warped"`},
		{`"rects"`, `"tilted":true,"rects"`, "not inside"},
		{`"rects"`, `"lbp":[0,0,1,1],"rects"`, "it needs"},
		{`"threshold":3,`, ``, "it needs"},
		{`"below":-1`, `"below":null`, "it needs"},
		{`0.5`, `1e999`, "cannot hold"},
		{`[0,0,2,1,-1],[1,0,1,1,2]`, ``, "it needs"},
		{`[1,0,1,1,2]`, `[1,0,2,1,2]`, "not inside"},
		{`[1,0,1,1,2]`, `[1,0,1,1]`, "five whole numbers"},
		{`[1,0,1,1,2]`, `[1,0,1,1,2.5]`, "five whole numbers"},
		{`[1,0,1,1,2]`, `[1,0,1,1,1e18]`, "five whole numbers"},
	} {
		_, err := DecodeModel([]byte(strings.Replace(smallModel, c[0], c[1], 1)))
		wantError(t, err, c[2])
	}
	for size := range len(smallModel) - 1 {
		if _, err := DecodeModel([]byte(smallModel[:size])); err == nil {
			t.Errorf("accepted the first %d bytes", size)
		}
	}
}

func TestWholeNumbersMayHaveADecimalPoint(t *testing.T) {
	resaved := strings.NewReplacer(
		`"format":1`, `"format":1.0`, `[2,1],`, `[2.0,1.0],`, `[1,0,`, `[1.0,0.0,`,
	).Replace(smallModel)
	got, want := must[Model](t)(DecodeModel([]byte(resaved))), must[Model](t)(DecodeModel([]byte(smallModel)))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, want %+v", got, want)
	}
}
