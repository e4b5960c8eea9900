package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
)

func TestSheetZoomsAndFrames(t *testing.T) {
	crop := &image.Gray{Pix: bytes.Repeat([]byte{77}, 8), Stride: 4, Rect: image.Rect(0, 0, 4, 2)}
	var file bytes.Buffer
	if err := Sheet(&file, "", []Tile{{Picture: crop}, {Picture: crop, Frame: crop.Rect}},
		image.Pt(40, 40)); err != nil {
		t.Fatal(err)
	}
	sheet, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[color.Color]int{}
	for y := range sheet.Bounds().Dy() {
		for x := range sheet.Bounds().Dx() {
			counts[sheet.At(x, y)]++
		}
	}
	grey, orange := counts[color.RGBA{77, 77, 77, 255}], counts[color.RGBA{255, 140, 0, 255}]
	if grey != 2*40*20 || orange != 44*24-40*20 {
		t.Errorf("got %d pixels of crops and %d of frames", grey, orange)
	}
}
