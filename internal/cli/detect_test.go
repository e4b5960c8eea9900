package cli

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// squareCascade finds a bright square of 4x4 in the middle of a dark one of 8x8.
const squareCascade = `<opencv_storage><square type_id="opencv-haar-classifier"><size>8 8</size><stages><_>
<trees><_><_><feature><rects><_>0 0 8 8 -1.</_><_>2 2 4 4 4.</_></rects></feature>
<threshold>2.6</threshold><left_val>-1.</left_val><right_val>1.5</right_val></_></_></trees>
<stage_threshold>0.</stage_threshold></_></stages></square></opencv_storage>`

var squareColor = color.RGBA{255, 200, 0, 255}

func inDetectFolder(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	picture := image.NewRGBA(image.Rect(0, 0, 40, 30))
	draw.Draw(picture, picture.Rect, image.Black, image.Point{}, draw.Src)
	var dark, square bytes.Buffer
	_ = png.Encode(&dark, picture) // a buffer takes all
	draw.Draw(picture, image.Rect(22, 10, 26, 14), image.NewUniform(squareColor), image.Point{}, draw.Src)
	_ = png.Encode(&square, picture)
	for path, content := range map[string]string{
		"square.xml": squareCascade, "cut.xml": squareCascade[:200], "cut.png": square.String()[:60],
		"empty/notes.txt": "none",
		"photos/a.png":    square.String(), "photos/more/a.png": dark.String(), "photos/notes.txt": "two photos",
	} {
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // or writing fails
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDetectReportsAndDraws(t *testing.T) {
	inDetectFolder(t)
	for line, want := range map[string]string{
		"--neighbors 0 --max-size 8 --json --draw new/found photos": `[` +
			`{"image":"photos/a.png","boxes":[[20,8,8,8]],"scores":[1.5],"hits":[1]},` +
			`{"image":"photos/more/a.png","boxes":[],"scores":[],"hits":[]}]`,
		"--neighbors 0 --max-size 8x8 photos/a.png": "image,x,y,width,height,score,hits\nphotos/a.png,20,8,8,8,1.5,1",
		"--max-size 8x8 photos/a.png":               "image,x,y,width,height,score,hits",
	} {
		if status, got, complaint := gridboost("detect --cascade square.xml " + line); status != 0 || got != want+"\n" {
			t.Errorf("%s: status %d\n%s%s", line, status, got, complaint)
		}
	}
	green, black := color.RGBA{G: 255, A: 255}, color.RGBA{A: 255}
	for path, want := range map[string][4]color.Color{
		"new/found/a.png": {green, squareColor, green, black}, "new/found/a-2.png": {black, black, black, black},
	} {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		drawing, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		got := [4]color.Color{drawing.At(20, 8), drawing.At(23, 11), drawing.At(27, 15), drawing.At(28, 15)}
		if got != want {
			t.Errorf("%s has %v, not %v", path, got, want)
		}
	}
}

func TestDetectRefusesBadInput(t *testing.T) {
	inDetectFolder(t)
	for line, want := range map[string]string{
		"":                                    "at least one image",
		"missing.png":                         "missing.png: no such file",
		"photos cut.png":                      "cut.png: unreadable PNG",
		"empty":                               "empty: the folder holds no images",
		"--cascade cut.xml photos":            "cut.xml: line 3: ",
		"--cascade photos photos":             "photos is a folder",
		"--scale 1 photos":                    "a scale of 1 is out of range",
		"--scale 0 photos":                    "--scale 0 is out of range",
		"--neighbors -1 photos":               "--neighbors -1 is out of range",
		"--min-size 20 --max-size 10 photos":  "no size lies between 20x20 and 10x10",
		"--min-size big photos":               "such as 24x24",
		"--draw photos/more/.. photos":        "would replace the image photos/a.png",
		"--draw square.xml photos":            "--draw: ",
		"--out photos/a.png photos":           "the same file",
		"--draw new --out new/a-2.png photos": "the same file",
	} {
		isRefused(t, "detect --cascade square.xml "+line, want)
	}
}

func TestDetectReplacesOnlyItsOwnDrawings(t *testing.T) {
	inDetectFolder(t)
	arguments := strings.Fields("detect --cascade square.xml --draw found photos")
	drawAgain := func() {
		if status := Main(arguments, io.Discard, io.Discard); status != 0 {
			t.Fatalf("drawing ends with status %d", status)
		}
	}
	drawAgain()
	drawAgain()
	// The first release wrote no comment between the header and the pixels.
	file, _ := os.ReadFile("found/a.png")
	unmarked := append(file[:33], file[bytes.Index(file, []byte("IDAT"))-4:]...)
	if err := os.WriteFile("found/a.png", unmarked, 0o666); err != nil {
		t.Fatal(err)
	}
	drawAgain()
	isRefused(t, "detect --cascade square.xml --draw photos found/a.png", "would replace photos/a.png")
}
