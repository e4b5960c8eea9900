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

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

var (
	vocRoot = regexp.MustCompile(`<annotation[\s>]`)
	// imageSetFlag ends the lines of a list for one class, and says whether the photo shows it.
	imageSetFlag = regexp.MustCompile(`\s+(-1|0|1)$`)
)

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

// vocImageSet returns the XML files that a list such as ImageSets/Main/train.txt names, or nil for any other file.
func vocImageSet(path, text string) (documents []string) {
	for _, above := range []string{"..", "../.."} {
		sets := filepath.Join(path, above)
		if filepath.Base(absolute(sets)) != "ImageSets" || gray.HasImageExtension(strings.TrimSpace(text)) {
			continue
		}
		for _, l := range splitLines(text) {
			id := imageSetFlag.ReplaceAllString(l.Text, "")
			documents = append(documents, filepath.Join(sets, "../Annotations", id+".xml"))
		}
	}
	return documents
}

func (r *reader) voc(path, text string) ([]*photo, error) {
	r.format = "Pascal VOC"
	var file vocFile
	if err := decodeXML(text, &file); err != nil {
		return nil, at(path, err)
	}
	if root := file.XMLName.Local; root != "annotation" {
		return nil, fmt.Errorf("%s: it is XML, but not Pascal VOC or dlib: its root is <%s>, "+
			"not <annotation> or <dataset>", path, root)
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

func decodeXML[T vocFile | dlibFile](text string, file *T) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		declared, _ := htmlindex.Get(label) // with an unknown label, the parser refuses what is not UTF-8
		rest, err := io.ReadAll(input)
		return bytes.NewReader(infile.ToUTF8(rest, cmp.Or(declared, encoding.Nop))), err
	}
	err := decoder.Decode(file)
	if syntax, is := errors.AsType[*xml.SyntaxError](err); is {
		return fmt.Errorf("line %d: not valid XML: %s", syntax.Line, syntax.Msg)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file holds no XML element")
	}
	return err
}

// photo prefers the image that is named like the XML file: renaming a pair leaves <filename> stale.
func (f vocFile) photo(path, images string) *photo {
	find := finderFor(path, images, ".", "../JPEGImages", "../images", "JPEGImages", "images", "..")
	stem, named := stemOf(path), strings.TrimSpace(f.Filename)
	if p := find.namesake(stem, filepath.Ext(named), path); p != nil {
		return p
	}
	p := find.photo(cmp.Or(named, stem+".jpg"), path)
	if p.err != nil {
		if byPath := find.photo(strings.TrimSpace(f.Path), path); byPath.err == nil {
			return byPath
		}
	}
	return p
}
