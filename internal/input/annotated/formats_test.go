package annotated

import (
	"bytes"
	"fmt"
	"image"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type layout struct {
	files files
	src   Source
}

var (
	yoloSplit = files{
		"set/images/train/a.png": firstPNG, "set/images/train/b.png": secondPNG,
		"set/labels/train/a.txt": firstLabels, "set/labels/train/b.txt": secondLabels,
	}
	yoloSet = yoloSplit.with(files{
		"set/data.yaml": dataYAML, "set/images/val/c.png": secondPNG, "set/labels/val/c.txt": secondLabels,
	})
	yoloBeside = twoPhotos.with(files{"a.txt": firstLabels, "b.txt": secondLabels})
	vocSet     = files{"voc/JPEGImages/a.png": firstPNG, "voc/JPEGImages/b.png": secondPNG,
		"voc/Annotations/a.xml": firstVOC, "voc/Annotations/b.xml": secondVOC}
	elsewhere = files{"far/a.png": firstPNG, "far/b.png": secondPNG}
)

func infoAs(text string) layout {
	return layout{twoPhotos.with(files{"info.dat": text}), Source{Pos: "info.dat"}}
}

var layouts = map[string]layout{
	"info.dat":                infoAs(infoDat),
	"info.dat, loosely":       infoAs("# cats\n\n a.png\t2\n2 4 8 6\n20.0 10 8 6  # two\n\n\"b.png\" 1 0 0 8 6"),
	"info.dat, a photo twice": infoAs("a.png 1 2 4 8 6\nb.png 1 0 0 8 6\n./a.png 1 20 10 8 6\n"),
	"info.dat, from Windows": {elsewhere.with(files{
		"i": "far\\a.png 2 2 4 8 6 20 10 8 6\nC:\\Users\\me\\far\\b.png 1 0 0 8 6",
	}), Source{Pos: "i"}},
	"info.dat, odd names": {files{
		"my cafe\u0301 2.png": firstPNG, "b #1": secondPNG, "i": "my café 2.png 2 2 4 8 6 20 10 8 6\nb #1 1 0 0 8 6",
	}, Source{Pos: "i"}},
	"info.dat, working folder": {twoPhotos.with(files{"lists/i": infoDat}), Source{Pos: "lists/i"}},
	"info.dat, --images":       {elsewhere.with(files{"i": "old/" + infoDat}), Source{Pos: "i", Images: "far"}},
	"info.dat, its folder":     {elsewhere.with(files{"far/info.dat": infoDat}), Source{Pos: "far"}},
	"corners": {files{
		"s/images/a.png": firstPNG, "s/images/b.png": secondPNG, "s/boxes.txt": cornerLines,
	}, Source{Pos: "s/boxes.txt"}},
	"info.dat, below": {files{
		"s/t/a.png": firstPNG, "s/t/b.png": secondPNG, "s/t/info.dat": infoDat,
	}, Source{Pos: "s"}},
	"corners with commas": among("train.txt", commaLines, "1"),
	"CSV":                 among("boxes.csv", boxesCSV, "cat"),
	"CSV, sizes": among("boxes.csv", "Cats\n\nBBox X;BBox Y;BBox Width;BBox Height;Image Name;Width\n"+
		"2,2;4;8;6;a.png;40\n20;10;8;6;\"a.png\";40\n;;;;b.png\n0;0;8;6;b.png;40\n", ""),
	"CSV, centres": among("boxes.tsv", "\tpath\tcx\tcy\tw\th\n0\ta.png\t6\t7\t8\t6\n1\ta.png\t24\t13\t8\t6\n"+
		"2\tb.png\t4\t3\t8\t6\n", ""),
	"CSV, the box's size too": among("boxes.csv", "img,x0,y0,x1,y1,width,height\na.png,2,4,10,10,8,6\n"+
		"a.png,20,10,28,16,8,6\nb.png,0,0,8,6,8,6\n", ""),
	"LabelMe": {twoPhotos.with(files{"a.json": firstLabelMe, "b.json": secondLabelMe}), Source{Pos: "."}},
	"dlib":    among("cats.xml", dlibXML, "cat"),
	"VOC, an image set": {vocSet.with(files{"voc/ImageSets/Main/test.txt": "a\nb  1\n"}), Source{
		Pos: "voc/ImageSets/Main/test.txt", Class: "cat",
	}},
	"YOLO, data.yaml":     {yoloSet, Source{Pos: "set/data.yaml", Class: "cat"}},
	"YOLO, its folder":    {yoloSet, Source{Pos: "set", Class: "Cat"}},
	"YOLO, images folder": {yoloSet, Source{Pos: "set/images/train", Class: "cat"}},
	"YOLO, labels folder": {yoloSet, Source{Pos: "set/labels/train", Class: "cat"}},
	"YOLO, no names":      {yoloSplit, Source{Pos: "set", Class: "1"}},
	"YOLO, moved": {yoloSplit.with(files{
		"set/d": "path: /content/set\ntrain: [../images/train]\nnames: [dog, cat]\n",
	}), Source{Pos: "set/d", Class: "1"}},
	"YOLO, beside": {yoloBeside.with(files{"classes.txt": "dog\ncat\n"}), Source{Pos: ".", Class: "cat"}},
	"YOLO, a list": {
		yoloBeside.with(files{"train.txt": "a.png\nb.png\n"}), Source{Pos: "train.txt", Class: "1"},
	},
	"YOLO, outline and score": {
		yoloBeside.with(files{"a.txt": "1 .05 .2 .25 .3 .1 .5\n1 .6 .65 .2 .3 .98\n"}), Source{Pos: "."},
	},
	"YOLO, --images": {elsewhere.with(files{"l/a.txt": firstLabels, "l/b.txt": secondLabels}), Source{
		Pos: "l", Images: "far", Class: "1",
	}},
	"COCO": {twoPhotos.with(files{"c": cocoJSON}), Source{Pos: "c", Class: "cat"}},
	"COCO, its folder": {files{
		"c/val17/a.png": firstPNG, "c/val17/b.png": secondPNG, "c/annotations/instances_val17.json": cocoJSON,
	}, Source{Pos: "c", Class: "7"}},
	"VOC":                     {vocSet, Source{Pos: "voc", Class: "cat"}},
	"VOC, annotations folder": {vocSet, Source{Pos: "voc/Annotations", Class: "cat"}},
	"VOC, renamed": {twoPhotos.with(files{"a.xml": `<?xml version="1.0" encoding="UTF-16"?>` + firstVOC,
		"b.xml": strings.Replace(secondVOC, "b.png", "a.png", 1)}), Source{Pos: ".", Class: "cat"}},
}

var spellings = map[string]func(string) string{
	"plain":        func(text string) string { return text },
	"CRLF and BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	"CR":           func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"UTF-16": func(text string) string {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return wide
	},
}

func TestEveryFormatGivesTheSameSamples(t *testing.T) {
	for name, l := range layouts {
		for spelling, respell := range spellings {
			t.Run(name+"/"+spelling, func(t *testing.T) {
				f := maps.Clone(l.files)
				for path, content := range f {
					if !strings.HasPrefix(content, "\x89PNG") {
						f[path] = respell(content)
					}
				}
				data, warnings := load(t, f, l.src)
				if crops := data.Positives; crops.Width != 8 || crops.Height != 6 ||
					!bytes.Equal(crops.Pixels, catPixels) || warnings != "" {
					t.Errorf("got %d other crops of %dx%d, and the warnings %q",
						crops.Len(), crops.Width, crops.Height, warnings)
				}
				if b := data.Backgrounds; len(b) != 2 || !slices.Equal(b[0].Objects, catsInFirst) ||
					!slices.Equal(b[1].Objects, catsInSecond) || !bytes.Equal(b[1].Picture.Pix, second.Pix) {
					t.Errorf("got the backgrounds %v", b)
				}
			})
		}
	}
}

func TestTheWorkingFolderDoesNotMatter(t *testing.T) {
	for name, l := range layouts {
		if name == "info.dat, working folder" || l.src.Images != "" {
			continue
		}
		l.src.Pos = filepath.Join(l.files.write(t), l.src.Pos)
		if data, _, err := Load(l.src); err != nil || !bytes.Equal(data.Positives.Pixels, catPixels) {
			t.Errorf("%s: other crops, or %v", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	coco := func(old, changed string) layout {
		return layout{
			twoPhotos.with(files{"c": strings.Replace(cocoJSON, old, changed, 1)}), Source{Pos: "c", Class: "cat"},
		}
	}
	yolo := func(labels string) layout {
		return layout{yoloBeside.with(files{"b.txt": labels}), Source{Pos: ".", Class: "1"}}
	}
	voc := func(text string) layout { return layout{twoPhotos.with(files{"a.xml": text}), Source{Pos: "a.xml"}} }
	withInfo := func(more files, src Source) layout {
		src.Pos = "info.dat"
		return layout{infoAs(infoDat).files.with(more), src}
	}
	for want, l := range map[string]layout{
		"info.dat: line 3: c.png: no such image (`gridboost check` lists every": infoAs(infoDat + "c.png 1 0 0 8 6"),
		"line 1: a space is missing between a.png and the number 1":             infoAs("a.png1 0 0 8 6"),
		"line 1: the count is 2, and each box is x y width height, but 4":       infoAs("a.png 2 0 0 8 6"),
		`line 1: "six" is not a coordinate`:                                     infoAs("a.png 1 0 0 8 six"),
		`line 1: "1e99" is not a coordinate`:                                    infoAs("a.png 1 0 0 8 1e99"),
		"line 1: the box has a negative width":                                  infoAs("a.png 1 9 9 -8 6"),
		"line 1: four numbers are xmin ymin xmax ymax":                          infoAs("a.png 20 10 8 6"),
		`line 1: "file count" is not followed by a count`:                       infoAs("file count\n" + infoDat),
		"has no box to learn from: info.dat: line 1: the box of 8x6 at (90, 0)": infoAs("a.png 1 90 0 8 6"),
		"info.dat: the file lists no images":                                    infoAs("# none\n"),
		"info.dat: the file is empty":                                           infoAs("\n"),
		`line 1: "caf\xe9.png": no such image; the name is not UTF-8`:           infoAs("caf\xe9.png 0"),
		`line 1: "a\u00a0b.png": no such image`:                                 infoAs("a\u00a0b.png 0"),
		"line 1: x.png: no such image, nor is any other found":                  infoAs("x.png 0\ny.png 0"),
		"c: line 1: not valid JSON":                                             coco("{", "// exported\n{"),
		"line 1: a table of boxes needs a header":                               infoAs("a.png,2,4,10,10,cat"),
		`line 2: "" is not a coordinate`:                                        infoAs("file,x,y,w,h\na.png,2,4,8"),
		`line 1: "5,5" is not xmin,ymin`:                                        infoAs("a.png 2,4,10,10 5,5"),
		"image 1, box 1: a <box> needs": infoAs(strings.Replace(
			dlibXML, "top=", "y=", 1)),
		"shapes[0]: a point has 1 numbers": infoAs(strings.Replace(
			secondLabelMe, "8, ", "", 1)),
		"info.dat: it is not text": infoAs("a\x00b"),
		"line 2: b.png: unreadable PNG": withInfo(files{
			"b.png": secondPNG[:len(secondPNG)/2],
		}, Source{}),
		"it has no classes":              withInfo(nil, Source{Class: "cat"}),
		"--images: none is not a folder": withInfo(nil, Source{Images: "none"}),
		"none of the 2 backgrounds can be read; " +
			"the first is bg: line 1: x.png": withInfo(files{"bg": "x.png\ny.png"}, Source{Neg: "bg"}),
		"bg: line 2: y.png: no such image (": withInfo(files{"bg": "a.png\ny.png"},
			Source{Neg: "bg", Strict: true}),
		"choose one with --class: cat (3), dog (1)": {yoloSet, Source{Pos: "set"}},
		`no box is of the class "cow"; ` +
			`there are cat (3), dog (1)`: {vocSet, Source{Pos: "voc", Class: "cow"}},
		"set/labels/train/z.txt: no image is named like": {
			yoloSet.with(files{"set/labels/train/z.txt": secondLabels}), Source{Pos: "set", Class: "cat"},
		},
		"d: line 1: images/train: no such folder": {
			files{"d": dataYAML}, Source{Pos: "d"},
		},
		"l holds YOLO labels, but no image": {
			files{"l/a.txt": firstLabels}, Source{Pos: "l"},
		},
		"give one of 1.json, 2.json": {
			files{"1.json": cocoJSON, "2.json": cocoJSON}, Source{Pos: "."},
		},
		"given as both --pos and --neg": {
			twoPhotos, Source{Pos: ".", Neg: "."},
		},
		"b.txt: line 2: YOLO's coordinates are shares":      yolo("\n1 4 3 8 6"),
		"b.txt: line 1: expected a YOLO label":              yolo("1 .1 .1 .2"),
		`b.txt: line 1: "cat" is not the number of a class`: yolo("cat .1 .1 .2 .3"),
		"c: line 2: not valid JSON":                         coco(`"dog"`, "dog"),
		`c: annotations[0]: no image has the id "9"`:        coco(`"image_id": 2`, `"image_id": 9`),
		`c: annotations[0]: "bbox" has 3 numbers`:           coco("0, 0, 8", "0, 8"),
		`c: images[1]: the id "1" is also that of a.png`:    coco(`"2"`, "1"),
		"c: images[0]: " +
			"it gives the size 20x40, but a.png is 40x20": coco(`40, "height": 20`, `20, "height": 40`),
		"a.xml: line 3: the object's <bndbox> needs": voc(strings.Replace(secondVOC,
			"<xmax>8</xmax>", "", 1)),
		"a.xml: line 3: " +
			"not valid XML": voc(strings.Replace(secondVOC, "</name>", "", 1)),
		"its root is <opencv_storage>": voc("<opencv_storage/>"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Chdir(l.files.write(t))
			_, _, err := Load(l.src)
			wantIn(t, fmt.Sprint(err), want)
		})
	}
}

func TestScenes(t *testing.T) {
	t.Chdir(yoloSet.with(files{
		"images/a.png": firstPNG, "images/b.png": secondPNG, "images/empty.png": firstPNG,
		"boxes.txt":    cornerLines + "b.png -4 10 6 22\n",
		"images/b.xml": vocOf("b.png", 40, 20, vocObjectOf("cat", 1, 1, 1, 8, 6), vocObjectOf("cat", 0, 11, 1, 18, 6)),
	}).write(t))
	for path, want := range map[string][]Scene{
		"boxes.txt": {{"images/a.png", catsInFirst, nil}, {
			"images/b.png", append(slices.Clone(catsInSecond), image.Rect(-4, 10, 6, 22)), nil,
		}, {Path: "images/empty.png"}},
		"set":          {{"set/images/val/c.png", catsInSecond, nil}},
		"images/b.xml": {{"images/b.png", []image.Rectangle{image.Rect(10, 0, 18, 6)}, catsInSecond}},
	} {
		scenes, err := LoadScenes(Source{Pos: path})
		must(t, err)
		if fmt.Sprint(scenes.Photos) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", path, scenes.Photos, want)
		}
	}
	_, err := LoadScenes(Source{Pos: "images/empty.png"})
	wantIn(t, fmt.Sprint(err), "holds no boxes")
}
