package annotated

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/ndarray"
)

// fuzzFile feeds a parser through Load, which must give sound samples or a message that names a file.
func fuzzFile(f *testing.F, others files, name string, src Source, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	root := others.write(f)
	if src.Pos = filepath.Join(root, src.Pos); src.Neg != "" {
		src.Neg = filepath.Join(root, src.Neg)
	}
	f.Fuzz(func(t *testing.T, text string) {
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o666))
		if leadsOutside(text, root) || ndarray.Is(filepath.Join(root, name)) {
			t.Skip()
		}
		data, _, err := Load(src)
		if err != nil {
			if !strings.Contains(err.Error(), root) {
				t.Errorf("%q names no file", err)
			}
			return
		}
		if crops := data.Positives; crops.Len() == 0 || len(crops.Pixels) != crops.Len()*crops.Width*crops.Height {
			t.Errorf("got %d pixels for crops of %dx%d", len(crops.Pixels), crops.Width, crops.Height)
		}
		for _, b := range data.Files {
			for _, object := range b.Objects {
				if object.Empty() || !object.In(image.Rectangle{Max: b.Size}) {
					t.Errorf("the object %v is not in %v", object, b.Size)
				}
			}
		}
	})
}

// leadsOutside spots a data.yaml that would have a folder beyond the test's searched for photos.
func leadsOutside(text, root string) bool {
	config, _, err := decodeYOLOConfig(text)
	_, entries := config.split(false)
	for _, entry := range entries {
		if found := config.locate(filepath.Join(root, "set", "data.yaml"), "", entry.Value); err == nil &&
			found != "" && !strings.HasPrefix(found, root) {
			return true
		}
	}
	return false
}

func FuzzList(f *testing.F) {
	fuzzFile(f, twoPhotos, "list", Source{Pos: "list"}, infoDat, cornerLines, "a.png\nb.png",
		"a.png 1 35 15 8 6", "1 2", boxesCSV, commaLines, firstLabelMe, dlibXML)
}

func FuzzBackgroundList(f *testing.F) {
	fuzzFile(f, twoPhotos, "list", Source{Pos: "a.png", Neg: "list"}, "b.png\r\n# c\n\nx", "C:\\b.png", "")
}

func FuzzCOCO(f *testing.F) {
	fuzzFile(f, twoPhotos, "c.json", Source{Pos: "c.json", Class: "cat"}, cocoJSON,
		`{"images":[null],"annotations":[{"bbox":[null,1,2,{}]}]}`)
}

func FuzzVOC(f *testing.F) {
	fuzzFile(f, twoPhotos, "a.xml", Source{Pos: "a.xml", Class: "cat"}, firstVOC, secondVOC,
		`<?xml version="1.0" encoding="latin1"?><annotation>`+"\xe9")
}

func FuzzYOLOLabels(f *testing.F) {
	fuzzFile(f, twoPhotos, "a.txt", Source{Pos: "a.png", Class: "1"}, firstLabels, "1 .05 .2 .25 .3 .1 .5",
		"1 -1e8 0 1 1")
}

func FuzzYOLOConfig(f *testing.F) {
	fuzzFile(f, yoloSplit, "set/data.yaml", Source{
		Pos: "set/data.yaml", Class: "1",
	}, dataYAML, "names: &a [x, *a]\ntrain: *a\nkpt_shape: [1, 3]")
}
