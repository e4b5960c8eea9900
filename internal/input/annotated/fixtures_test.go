package annotated

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// files maps paths to their content.
type files map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write puts the files into a new folder, and returns it.
func (f files) write(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range f {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return root
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// pattern differs at every shift, so that a box one pixel off gives another crop.
func pattern(width, height, seed int) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		x, y := i%width, i/width
		picture.Pix[i] = uint8(seed*53 + x*x*7 + y*y*13 + x*y*3)
	}
	return picture
}

func pngOf(picture image.Image) string {
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // memory does not fail
	return file.String()
}

// turnedJPEG says in its EXIF data that it is to be turned clockwise.
func turnedJPEG(picture image.Image) string {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, nil) // memory does not fail
	const exif = "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	return "\xff\xd8\xff\xe1" + string(binary.BigEndian.AppendUint16(nil, uint16(len(exif)+2))) + exif +
		file.String()[2:]
}

func cut(picture *image.Gray, r image.Rectangle) (pixels []uint8) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		pixels = append(pixels, picture.Pix[picture.PixOffset(r.Min.X, y):][:r.Dx()]...)
	}
	return pixels
}

// Every format describes these: two cats in the first photo and one in the second.
var (
	first, second       = pattern(40, 20, 1), pattern(40, 20, 2)
	firstPNG, secondPNG = pngOf(first), pngOf(second)
	twoPhotos           = files{"a.png": firstPNG, "b.png": secondPNG}
	catsInFirst         = []image.Rectangle{image.Rect(2, 4, 10, 10), image.Rect(20, 10, 28, 16)}
	catsInSecond        = []image.Rectangle{image.Rect(0, 0, 8, 6)}
	catPixels           = slices.Concat(cut(first, catsInFirst[0]), cut(first, catsInFirst[1]),
		cut(second, catsInSecond[0]))
)

const (
	infoDat      = "a.png 2 2 4 8 6 20 10 8 6\nb.png 1 0 0 8 6\n"
	cornerLines  = "a.png 2 4 10 10\na.png 20 10 28 16\nb.png 0 0 8 6\n"
	firstLabels  = "1 0.15 0.35 0.2 0.3\n0 0.5 0.5 0.5 0.5\n1 0.6 0.65 0.2 0.3\n"
	secondLabels = "1 0.1 0.15 0.2 0.3\n"
	dataYAML     = "train: images/train\nval: images/val\nnames:\n  0: dog\n  1: cat\n"
	cocoJSON     = `{"images": [{"id": 1, "file_name": "a.png", "width": 40, "height": 20}, {"id": "2", "file_name": ` +
		`"b.png"}],
"categories": [{"id": 3, "name": "dog"}, {"id": 7, "name": "cat"}],
"annotations": [{"image_id": 2, "category_id": 7, "bbox": [0, 0, 8, 6], "iscrowd": 0},
 {"image_id": 1, "category_id": 7, "bbox": [2.2, 3.9, 8, 6]}, {"image_id": 1, "category_id": 3, "bbox": [5, 5, 20, 10]},
 {"image_id": 1, "category_id": 7, "bbox": [20, 10, 8, 6], "iscrowd": false}]}`
)

var (
	firstVOC = vocOf("a.png", 40, 20, vocObjectOf("cat", 0, 3, 5, 10, 10), vocObjectOf("dog", 0, 5, 5, 30, 15),
		vocObjectOf("cat", 0, 21, 11, 28, 16))
	secondVOC = vocOf("b.png", 0, 0, vocObjectOf("cat", 0, 0, 1, 8, 6))
)

func vocOf(name string, width, height int, objects ...string) string {
	return fmt.Sprintf("<annotation>\n<filename>%s</filename><size><width>%d</width><height>%d</height></size>\n"+
		"%s</annotation>\n", name, width, height, strings.Join(objects, ""))
}

func vocObjectOf(class string, difficult, left, top, right, bottom int) string {
	return fmt.Sprintf(
		"<object><name>%s</name><difficult>%d</difficult>"+
			"<bndbox><xmin>%d</xmin><ymin>%d</ymin><xmax>%d</xmax><ymax>%d</ymax></bndbox></object>\n",
		class, difficult, left, top, right, bottom)
}

// load works in a new folder that holds the files. It decodes Files, and adds them to Backgrounds.
func load(t *testing.T, f files, src Source) (*cascade.Data, string) {
	t.Helper()
	t.Chdir(f.write(t))
	data, warnings, err := Load(src)
	must(t, err)
	for _, file := range data.Files {
		picture, err := infile.Parse(file.Path, src.DecodeBackground)
		if must(t, err); picture.Rect.Size() != file.Size {
			t.Errorf("%s has %v pixels, and is listed with %v", file.Path, picture.Rect.Size(), file.Size)
		}
		data.Backgrounds = append(data.Backgrounds, cascade.Background{Picture: picture, Objects: file.Objects})
	}
	return data, strings.Join(warnings, "\n")
}

func wantIn(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want it to hold %q", got, want)
		}
	}
}
