package annotated

import (
	"bytes"
	"fmt"
	"image"
	"strings"
	"testing"
)

const (
	boxesCSV = "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,40,20,cat,2,4,10,10\n" +
		"b.png,40,20,cat,0,0,8,6\na.png,40,20,dog,5,5,30,15\na.png,40,20,cat,20,10,28,16\n"
	commaLines   = "a.png 2,4,10,10,1 5,5,30,15,0 20,10,28,16,1\nb.png 0,0,8,6,1\n"
	firstLabelMe = `{"imagePath": "..\\old\\a.png", "imageWidth": 40, "imageHeight": 20, "shapes": [
{"label": "cat", "shape_type": "rectangle", "points": [[10, 4], [2.2, 10]]},
{"label": "cat", "points": [[20, 12], [24, 10], [28, 16]]}]}`
	secondLabelMe = `{"imagePath": "a.png", "shapes": [{"label": "cat", "points": [[8, 6], [0, 0]]}]}`
	dlibXML       = `<?xml version='1.0' encoding='ISO-8859-1'?>
<?xml-stylesheet type='text/xsl' href='image_metadata_stylesheet.xsl'?>
<dataset><images><image file='a.png'><box top='4' left='2' width='8' height='6'><label>cat</label></box>
<box top='10' left='20' width='8' height='6'><label>cat</label><part name='eye' x='22' y='12'/></box></image>
<image file='b.png'><box top='0' left='0' width='8' height='6'><label>cat</label></box></image></images></dataset>`
)

// among puts a file among the photos, and gives their folder.
func among(name, text, class string) layout {
	return layout{elsewhere.with(files{"far/" + name: text}), Source{Pos: "far", Class: class}}
}

func TestGuessesAndUnusedFilesAreNamed(t *testing.T) {
	vocSplit := vocSet.with(files{
		"voc/JPEGImages/c.png": firstPNG, "voc/Annotations/c.xml": secondVOC, "voc/ImageSets/Main/test.txt": "c\n",
	})
	darknet := yoloBeside.with(files{"c.png": firstPNG, "c.txt": secondLabels, "valid.txt": "c.png\nold/a.png\n"})
	names := func(name, text string) layout {
		return layout{yoloSplit.with(files{"set/" + name: text}), Source{Pos: "set", Class: "1"}}
	}
	for want, l := range map[string]layout{
		"voc: voc/ImageSets/Main/test.txt holds out": {vocSplit, Source{Pos: "voc", Class: "cat"}},
		"Annotations: voc/ImageSets/Main/test.txt":   {vocSplit, Source{Pos: "voc/Annotations", Class: "cat"}},
		"valid.txt holds out":                        {darknet, Source{Pos: ".", Class: "1"}},
		"the folder set/images/val holds out":        {yoloSet, Source{Pos: "set/images", Class: "cat"}},
		"its column of splits holds out": among("t.csv", "split,file,x,y,w,h\ntrain,a.png,2,4,8,6\n"+
			"TEST,a.png,9,9,8,6\ntrain,a.png,20,10,8,6\ntrain,b.png,0,0,8,6\n", ""),
		"test split, but all are used": {files{
			"train/a.png": firstPNG, "test/b.png": secondPNG,
			"i": strings.NewReplacer("a.", "train/a.", "b.", "test/b.").Replace(infoDat),
		}, Source{Pos: "i"}},
		"shares of the photo's size": among("t.csv", "ImageID,XMin,XMax,YMin,YMax\n"+
			"a,.05,.25,.2,.5\na,.5,.7,.5,.8\nb,0,.2,0,.3\n", ""),
		"line 1: a.png could be far/a.png or /": {
			elsewhere.with(files{"a.png": secondPNG, "far/i": infoDat}), Source{Pos: "far/i"},
		},
		"the folder of ../old/a.png is gone, so a.png is used": infoAs("../old/" + infoDat),
		"classes.txt: it has 1 name, but the labels use":       names("classes.txt", "cat\n"),
		"obj.names: its blank lines":                           names("obj.names", "dog\n\ncat\n"),
		"data.yaml: nc is 3, but it has 2 names":               names("data.yaml", "nc: 3\n"+dataYAML),
		"more.csv looks like boxes too":                        names("more.csv", boxesCSV),
		"far/a.txt looks like boxes, but is not used": {
			infoAs(infoDat).files.with(elsewhere).with(files{"far/a.txt": firstLabels}),
			Source{Pos: "info.dat", Neg: "far"},
		},
		"c.png is not named in sub/info.dat": {
			twoPhotos.with(files{"c.png": firstPNG, "sub/info.dat": infoDat}), Source{Pos: "."},
		},
	} {
		t.Run(want, func(t *testing.T) {
			data, warnings := load(t, l.files, l.src)
			if wantIn(t, warnings, want); !bytes.Equal(data.Positives.Pixels, catPixels) {
				t.Errorf("got %d other crops", data.Positives.Len())
			}
		})
	}
	t.Chdir(vocSplit.write(t))
	scenes, err := LoadScenes(Source{Pos: "voc"})
	if must(t, err); len(scenes.Photos) != 1 || scenes.Photos[0].Path != "voc/JPEGImages/c.png" {
		t.Errorf("got the scenes %v", scenes.Photos)
	}
}

func TestAPhotoMissingFromItsFolderIsNotTakenForAnother(t *testing.T) {
	t.Chdir(twoPhotos.with(files{"old/z.png": firstPNG, "i": "old/" + infoDat}).write(t))
	_, _, err := Load(Source{Pos: "i"})
	wantIn(t, fmt.Sprint(err), "old/a.png: no such image")
}

func TestUnknownLabelsAreNamed(t *testing.T) {
	for name, text := range map[string]string{
		"cvat.xml":       `<annotations><image name="a.png"><box xtl="2" ytl="4"/></image></annotations>`,
		"via.json":       `{"a.png12": {"filename": "a.png", "regions": [{"shape_attributes": {"name": "rect"}}]}}`,
		"studio.json":    `[{"image": "/data/upload/1/8f3a-a.png", "label": [{"x": 5, "y": 20, "width": 20}]}]`,
		"createml.json":  `[{"image": "a.png", "annotations": [{"coordinates": {"x": 6, "y": 7}}]}]`,
		"labelTxt/a.txt": "imagesource:x\n2 4 10 4 10 10 2 10 cat 0\n",
		"label_2/a.txt":  "Car 0.00 0 -1.5 2.0 4.0 10.0 10.0 1.6 1.6 3.6 -0.6 1.7 46.7 -1.5\n",
		"wider.txt":      "x/a.png\n1\n2 4 8 6 0 0\n" + "b.png,0,0,8,6",
		"plain.csv":      "a.png,2,4,10,10,cat\n",
		"wheat.csv":      "image_id,width,height,bbox\na,40,20,\"[2, 4, 8, 6]\"\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(files{"set/images/a.png": firstPNG, "set/" + name: text, "list": "set/images/a.png"}.write(t))
			_, _, err := Load(Source{Pos: "set"})
			wantIn(t, fmt.Sprint(err), "set/"+name)
			for _, pos := range []string{"set/images", "set/images/a.png", "list"} {
				_, warnings, err := Load(Source{Pos: pos})
				must(t, err)
				wantIn(t, fmt.Sprint(warnings), "set/"+name+" looks like boxes")
			}
		})
	}
}

func TestOtherFilesDoNotStopCrops(t *testing.T) {
	for name, text := range map[string]string{
		"README.md":   "Cut from bounding boxes, such as a.png, in 2020.\n",
		"people.csv":  "file,age,weight,year,day\na.png,30,70,2020,5\n",
		"a.json":      `{"width": 40, "height": 20, "iso": 100, "year": 2020}`,
		"cascade.xml": "<opencv_storage><rects>1 2 3 4</rects></opencv_storage>",
	} {
		l := among(name, text, "")
		if data, _ := load(t, l.files, l.src); data.Positives.Len() != 2 {
			t.Errorf("%s: got %d crops", name, data.Positives.Len())
		}
	}
}

func TestIgnoredRegionsAndCircles(t *testing.T) {
	t.Chdir(twoPhotos.with(files{
		"d.xml": strings.Replace(dlibXML, "<box", "<box top='1' left='30' width='5' height='5' ignore='1'/><box", 1),
		"a.json": `{"imagePath": "a.png", "shapes": [{"shape_type": "circle", "points": [[10, 10], [13, 14]]},
			{"shape_type": "point", "points": [[1, 1]]}]}`,
	}).write(t))
	for path, want := range map[string]Scene{
		"d.xml":  {"a.png", catsInFirst, []image.Rectangle{image.Rect(30, 1, 35, 6)}},
		"a.json": {"a.png", []image.Rectangle{image.Rect(5, 5, 15, 15)}, nil},
	} {
		scenes, err := LoadScenes(Source{Pos: path})
		if must(t, err); fmt.Sprint(scenes.Photos[0]) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", path, scenes.Photos[0], want)
		}
	}
}
