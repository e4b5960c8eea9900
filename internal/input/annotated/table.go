package annotated

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

const (
	// headerBytes and headerLines limit the search for a header, which may follow a title.
	headerBytes, headerLines = 1 << 16, 20

	photoColumns = "filename imagefilename imagepath filepath imagename imagefile imgpath imgname fname " +
		"image img file path photo imageid frame name id"
	classColumns = "classname labelname categoryname class label category classid categoryid name object type"
)

// boxColumns are tried in order, since "width" is the photo's if the box is complete without it.
var boxColumns = []struct {
	layout boxLayout
	names  [4]string
}{
	{twoCorners, [4]string{"x0", "y0", "x1", "y1"}},
	{twoCorners, [4]string{leftColumns, topColumns, "xmax maxx x2 right xbr", "ymax maxy y2 bottom ybr"}},
	{centreAndSize, [4]string{"xcenter centerx xcentre centrex cx xc", "ycenter centery ycentre centrey cy yc",
		"w width", "h height"}},
	{cornerAndSize, [4]string{leftColumns, topColumns, "w width", "h height"}},
}

const leftColumns, topColumns = "xmin minx x1 left xtl x0 x", "ymin miny y1 top ytl y0 y"

var notInColumnName = regexp.MustCompile(`[^a-z0-9]`)

// boxTable is what the header of a CSV file says. A column that is missing has the index -1.
type boxTable struct {
	line      int
	separator byte
	layout    boxLayout
	box       [4]int

	photo, class, width, height, ignored, split int
}

// findBoxTable returns nil unless an early line names the columns of a photo and a box.
func findBoxTable(text string) *boxTable {
	for number, line := range infile.Lines(text[:min(len(text), headerBytes)]) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		} else if number > headerLines {
			break
		}
		for _, separator := range []byte(",;\t| ") {
			if t := parseBoxHeader(delimited.Fields(line, separator)); t != nil {
				t.line, t.separator = number, separator
				return t
			}
		}
	}
	return nil
}

// isCSV reports whether a line has enough cells for a photo and a box.
func isCSV(line string) bool { return max(strings.Count(line, ","), strings.Count(line, ";")) >= 4 }

func isBoxTable(text string) bool { return findBoxTable(text) != nil }

func parseBoxHeader(names []string) *boxTable {
	for i, name := range names {
		names[i] = notInColumnName.ReplaceAllString(strings.ToLower(name), "")
	}
	for _, columns := range boxColumns {
		t, free := &boxTable{layout: columns.layout}, slices.Clone(names)
		take := func(spellings string, prefixes ...string) int {
			for _, prefix := range append(prefixes, "") {
				for spelling := range strings.FieldsSeq(spellings) {
					if i := slices.Index(free, prefix+spelling); i >= 0 {
						free[i] = ""
						return i
					}
				}
			}
			return -1
		}
		for i, spellings := range columns.names {
			t.box[i] = take(spellings, "bbox", "box", "roi")
		}
		if t.photo = take(photoColumns); t.photo >= 0 && !slices.Contains(t.box[:], -1) {
			t.width, t.height = take("width", "image", "img"), take("height", "image", "img")
			t.class, t.split = take(classColumns), take("split subset set")
			t.ignored = take("ignore difficult iscrowd isgroupof")
			return t
		}
	}
	return nil
}

// table reads a CSV file with one box in each row.
func (r *reader) table(path, text string, t *boxTable) (photos []*photo, err error) {
	r.format = "CSV"
	lines := infile.NewScanner(strings.NewReader(text))
	lines.Buffer(nil, len(text)+1)
	rows := delimited.NewReader(lines, t.separator, t.line+1)
	find := finderFor(path, r.images, ".", stemOf(path), "images", "JPEGImages", "../images")
	largest := 0.0
	for err = rows.Next(); err == nil; err = rows.Next() {
		place := lineOf(path, rows.Line)
		cell := func(column int) string {
			if column < 0 || column >= len(rows.Cells) {
				return ""
			}
			return strings.TrimFunc(string(rows.Cells[column]), delimited.IsPadding)
		}
		if strings.HasPrefix(cell(0), "#") {
			continue
		}
		p := find.photo(cell(t.photo), place)
		if p.err != nil {
			p = cmp.Or(find.namesake(cell(t.photo), "", place), p)
		}
		if err := t.fill(p, cell); err != nil {
			r.fail(Malformed, at(place, err))
			continue
		}
		for _, b := range p.boxes {
			largest = max(largest, b.right, b.bottom)
		}
		photos = append(photos, p)
	}
	if !errors.Is(err, io.EOF) {
		return nil, at(path, err)
	}
	if largest > 0 && largest <= maxRelative {
		r.warn(Doubtful, fmt.Errorf("%s: no coordinate is above %v, so they are taken as shares of the photo's size",
			path, maxRelative))
		for _, p := range photos {
			for i := range p.boxes {
				p.boxes[i].relative = true
			}
		}
	}
	return photos, nil
}

// fill gives a photo what its row says. A row without coordinates is a photo without objects.
func (t *boxTable) fill(p *photo, cell func(column int) string) error {
	p.split = splitNamed(cell(t.split))
	var fields []string
	for _, column := range t.box {
		field := cell(column)
		if t.separator != ',' {
			field = strings.Replace(field, ",", ".", 1)
		}
		fields = append(fields, field)
	}
	if strings.Join(fields, "") == "" {
		return nil
	}
	n, err := parseCoordinates(fields)
	if err != nil {
		return err
	}
	b := t.layout.box(n)
	b.class, b.ignored, b.place = class{name: cell(t.class)}, isSet(cell(t.ignored)), p.place
	p.boxes = []box{b}
	// Some tables repeat the size of the box under the names that others use for the photo's.
	size := declaredSize(cell(t.width), cell(t.height))
	if math.Abs(float64(size.X)-(b.right-b.left)) > 1 || math.Abs(float64(size.Y)-(b.bottom-b.top)) > 1 {
		p.declared = size
	}
	return nil
}
