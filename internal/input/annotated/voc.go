package annotated

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

var vocRoot = regexp.MustCompile(`<annotation[\s>]`)

type vocFile struct {
	XMLName  xml.Name
	Filename string      `xml:"filename"`
	Path     string      `xml:"path"`
	Width    string      `xml:"size>width"`
	Height   string      `xml:"size>height"`
	Objects  []vocObject `xml:"object"`
}

type vocObject struct {
	line   int
	fields struct {
		Name      string `xml:"name"`
		Difficult string `xml:"difficult"`
		Left      string `xml:"bndbox>xmin"`
		Top       string `xml:"bndbox>ymin"`
		Right     string `xml:"bndbox>xmax"`
		Bottom    string `xml:"bndbox>ymax"`
	}
}

func (o *vocObject) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	o.line, _ = d.InputPos()
	return d.DecodeElement(&o.fields, &start)
}

func (r *reader) vocFiles(paths []string) (photos []*photo) {
	for _, path := range paths {
		text, err := r.text(path)
		if err == nil && strings.Contains(text, "<opencv_storage") {
			continue // a cascade, trained into the same folder
		}
		var found []*photo
		if err == nil {
			found, err = r.voc(path, text)
		}
		if err != nil {
			r.fail(Malformed, err)
		}
		photos = append(photos, found...)
	}
	return photos
}

func (r *reader) voc(path, text string) ([]*photo, error) {
	r.format = "Pascal VOC"
	file, err := decodeVOC(text)
	if err != nil {
		return nil, at(path, err)
	}
	p := file.photo(path, r.images)
	p.declared = declaredSize(file.Width, file.Height)
	for _, object := range file.Objects {
		o, place := object.fields, lineOf(path, object.line)
		n, err := parseCoordinates([]string{o.Left, o.Top, o.Right, o.Bottom})
		if err != nil {
			r.fail(Malformed, fmt.Errorf("%s: the object's <bndbox> needs xmin, ymin, xmax and ymax: %w", place, err))
			continue
		}
		p.boxes = append(p.boxes, box{
			left: fromOne(n[0]), top: fromOne(n[1]), right: n[2], bottom: n[3],
			class: class{name: strings.TrimSpace(o.Name)}, ignored: isSet(o.Difficult), place: place,
		})
	}
	return []*photo{p}, nil
}

// fromOne converts VOC's first pixel, which is counted from 1, though many tools write 0 at the edge.
func fromOne(coordinate float64) float64 {
	if coordinate < 1 {
		return coordinate
	}
	return coordinate - 1
}

func decodeVOC(text string) (file vocFile, err error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		declared, _ := htmlindex.Get(label) // with an unknown label, the parser refuses what is not UTF-8
		rest, err := io.ReadAll(input)
		return bytes.NewReader(infile.ToUTF8(rest, cmp.Or(declared, encoding.Nop))), err
	}
	err = decoder.Decode(&file)
	if syntax, is := errors.AsType[*xml.SyntaxError](err); is {
		return file, fmt.Errorf("line %d: not valid XML: %s", syntax.Line, syntax.Msg)
	}
	switch {
	case errors.Is(err, io.EOF):
		err = errors.New("the file holds no XML element")
	case err == nil && file.XMLName.Local != "annotation":
		err = fmt.Errorf("it is XML, but not Pascal VOC: its root is <%s>, not <annotation>", file.XMLName.Local)
	}
	return file, err
}

// photo prefers the image that is named like the XML file: renaming a pair leaves <filename> stale.
func (f vocFile) photo(path, images string) *photo {
	find := finderFor(path, images, ".", "../JPEGImages", "../images", "JPEGImages", "images", "..")
	stem, named := withoutExtension(filepath.Base(path)), strings.TrimSpace(f.Filename)
	for _, suffix := range []string{filepath.Ext(named), ".jpg", ".png", ".jpeg", ".JPG", ".PNG", ".JPEG", ".bmp"} {
		if p := find.photo(stem+suffix, path); p.err == nil && suffix != "" && extension(suffix) != ".xml" {
			return p
		}
	}
	p := find.photo(cmp.Or(named, stem+".jpg"), path)
	if p.err != nil {
		if byPath := find.photo(strings.TrimSpace(f.Path), path); byPath.err == nil {
			return byPath
		}
	}
	return p
}
