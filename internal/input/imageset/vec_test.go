package imageset

import (
	"bytes"
	"image"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/vec"
)

func TestVec(t *testing.T) {
	t.Chdir(t.TempDir())
	crop := gray.Resize(&image.Gray{Pix: noise(12), Stride: 6, Rect: image.Rect(0, 0, 6, 2)}, image.Pt(12, 8))
	var file bytes.Buffer
	must(t, vec.Write(&file, haar.Images{Width: 12, Height: 8, Pixels: slices.Repeat(crop.Pix, 2)}))
	put(t, "crops", file.Bytes())
	put(t, "short.vec", file.Bytes()[:file.Len()-1])
	put(t, filepath.Join("folder", "a.pgm"), []byte("P2 1 1 255 7"))

	if set := load(t, Source{Data: "crops"}); set.Width != 12 || set.Len() != 2 ||
		!bytes.Equal(set.Image(1), crop.Pix) {
		t.Errorf("got %+v", set)
	}
	if set := load(t, Source{
		Data: "crops", Width: 6, Height: 4,
	}); !bytes.Equal(set.Image(1), gray.Resize(crop, image.Pt(6, 4)).Pix) {
		t.Errorf("resized: got %+v", set)
	}
	set := load(t, Source{Pos: "folder", Neg: "short.vec"})
	if !slices.Equal(set.IDs, []string{"folder/a.pgm", "short.vec#0"}) ||
		!slices.Equal(set.Positive, []bool{true, false}) ||
		!bytes.Equal(set.Pixels, append(bytes.Repeat([]byte{7}, 96), crop.Pix...)) || len(set.Warnings) != 2 {
		t.Errorf("a pair: got %+v", set)
	}
	wantError(t, Source{Pos: "crops", Neg: "./crops"}, "both --pos and --neg")
}
