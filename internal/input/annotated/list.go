package annotated

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// nameEnd finds the end of an image's name, which may hold spaces.
var nameEnd = regexp.MustCompile(`(?i)\.(?:png|jpe?g|p[gpn]m|bmp|gif|tiff?)["']?(\d*)(?:\s|$)`)

// commaBox matches xmin,ymin,xmax,ymax and an optional class.
var commaBox = regexp.MustCompile(`^(-?[\d.]+,){3}-?[\d.]+(,[^,]+)?$`)

// entry is a line of a list: an image's name, and the fields after it.
type entry struct {
	number int
	name   string
	fields []string
	// glued holds digits that follow the name without a space.
	glued string
}

func splitEntries(text string) (entries []entry) {
	for _, l := range splitLines(text) {
		e := splitEntry(withoutComment(l.Text))
		// OpenCV reads a stream of words, so the boxes may go on in the next line.
		if last := len(entries) - 1; e.name == "" && last >= 0 {
			entries[last].fields = append(entries[last].fields, e.fields...)
			continue
		}
		e.number = l.Number
		entries = append(entries, e)
	}
	return entries
}

func splitEntry(text string) entry {
	if ends := nameEnd.FindAllStringSubmatchIndex(text, -1); ends != nil {
		end := ends[len(ends)-1]
		return entry{name: text[:end[2]], glued: text[end[2]:end[3]], fields: strings.Fields(text[end[3]:])}
	}
	var fields []string
	for text != "" {
		before := strings.TrimRightFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
		if _, err := parseCoordinate(text[len(before):]); err != nil {
			break
		}
		fields, text = append(fields, text[len(before):]), strings.TrimSpace(before)
	}
	slices.Reverse(fields)
	return entry{name: text, fields: fields}
}

func isBoxList(text string) bool {
	return slices.ContainsFunc(splitEntries(text), func(e entry) bool {
		_, err := parseCoordinates(e.fields)
		return err == nil && len(e.fields) >= 4 && (e.glued != "" || gray.HasImageExtension(unquoted(e.name)))
	})
}

func isCommaList(text string) bool { return slices.ContainsFunc(splitEntries(text), entry.hasCommaBox) }

func (e entry) hasCommaBox() bool { return len(e.fields) > 0 && commaBox.MatchString(e.fields[0]) }

// list reads info.dat, lines of corners, or the names of images alone, as most of its lines suggest.
func (r *reader) list(path, text string) ([]*photo, error) {
	entries := splitEntries(text)
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s: the file lists no images", path)
	}
	if entries[0].name == "" {
		return nil, fmt.Errorf("%s: it starts with a number, not an image's name; for YOLO labels give their folder",
			lineOf(path, entries[0].number))
	}
	var withCorners, withCount int
	for _, e := range entries {
		if len(e.fields) == 4 && e.glued == "" {
			withCorners++
		} else if len(e.fields) > 0 {
			withCount++
		}
	}
	parse, find := countedBoxes, finderFor(path, r.images)
	switch r.format = "info.dat"; {
	case slices.ContainsFunc(entries, entry.hasCommaBox):
		classes := findClassNames(filepath.Dir(path))
		defer r.warnOfShift(classes)
		parse, find, r.format = classes.commaBoxes, finderFor(path, r.images, ".", "images"), "lines of corners"
	case isCSV(entries[0].name) && find.photo(entries[0].name, "").err != nil:
		return nil, fmt.Errorf("%s: a table of boxes needs a header with filename, and xmin, ymin, xmax and ymax "+
			"or x, y, width and height", lineOf(path, entries[0].number))
	case withCorners+withCount == 0:
		return r.imageFiles(listedPhotos(path, text, find), findClassNames(filepath.Dir(path))), nil
	case withCorners > withCount:
		parse, find, r.format = cornerBox, finderFor(path, r.images, "images"), "lines of corners"
	}
	var photos []*photo
	for _, e := range entries {
		boxes, err := parse(e, lineOf(path, e.number))
		if err != nil {
			r.fail(Malformed, at(lineOf(path, e.number), err))
			continue
		}
		p := find.photo(e.name, lineOf(path, e.number))
		p.boxes, photos = boxes, append(photos, p)
	}
	if r.forScenes && withCorners > withCount {
		return r.withEmptyScenes(photos, filepath.Join(filepath.Dir(path), "images"))
	}
	return photos, nil
}

// withEmptyScenes adds the rest of the photos' folder, as a line of corners cannot name a photo without objects.
func (r *reader) withEmptyScenes(photos []*photo, folder string) ([]*photo, error) {
	if r.images != "" {
		folder = r.images
	} else if !infile.IsFolder(folder) {
		return photos, nil
	}
	files, err := infile.List(folder)
	return append(photos, photosAt(files)...), err
}

// listedPhotos reads one name a line, as in bg.txt.
func listedPhotos(path, text string, find finder) (photos []*photo) {
	for _, l := range splitLines(text) {
		p := find.photo(l.Text, lineOf(path, l.Number))
		if name := withoutComment(l.Text); p.err != nil && name != l.Text {
			p = find.photo(name, p.place)
		}
		photos = append(photos, p)
	}
	return photos
}

func (e entry) numbers() ([]float64, error) {
	if e.glued != "" {
		return nil, fmt.Errorf("a space is missing between %s and the number %s", e.name, e.glued)
	}
	return parseCoordinates(e.fields)
}

// countedBoxes reads a count, and so many times x, y, width and height.
func countedBoxes(e entry, place string) (boxes []box, err error) {
	numbers, err := e.numbers()
	switch {
	case err != nil:
		return nil, err
	case len(numbers) == 0:
		return nil, fmt.Errorf("%.80q is not followed by a count and boxes, as in: "+
			"photo.jpg 1 x y width height", e.name)
	case numbers[0]*4 != float64(len(numbers)-1) || len(numbers)%4 != 1:
		return nil, fmt.Errorf("the count is %s, and each box is x y width height, but %d numbers follow it",
			e.fields[0], len(numbers)-1)
	}
	for n := range slices.Chunk(numbers[1:], 4) {
		b := cornerAndSize.box(n)
		if b.place = place; numbers[0] > 1 {
			b.place = fmt.Sprintf("%s, box %d", place, len(boxes)+1)
		}
		boxes = append(boxes, b)
	}
	return boxes, nil
}

// commaBoxes reads a box from each field, and names its class if that is a number.
func (c *yoloClasses) commaBoxes(e entry, place string) (boxes []box, err error) {
	for _, field := range e.fields {
		if !commaBox.MatchString(field) {
			return nil, fmt.Errorf("%.40q is not xmin,ymin,xmax,ymax,class, as in the other boxes", field)
		}
		parts := strings.Split(field, ",")
		n, err := parseCoordinates(parts[:4])
		if err != nil {
			return nil, err
		}
		b := twoCorners.box(n)
		b.place, b.class.name = place, strings.Join(parts[4:], "")
		if number, err := strconv.Atoi(b.class.name); err == nil {
			b.class = c.numbered(number)
		}
		boxes = append(boxes, b)
	}
	return boxes, nil
}

func cornerBox(e entry, place string) ([]box, error) {
	n, err := e.numbers()
	switch {
	case err != nil || len(n) == 0 && gray.HasImageExtension(unquoted(e.name)):
		return nil, err
	case len(n) != 4:
		return nil, fmt.Errorf("expected an image and xmin ymin xmax ymax, as in the other lines, "+
			"but found %d numbers", len(n))
	case n[2] < n[0] || n[3] < n[1]:
		return nil, errors.New("four numbers are xmin ymin xmax ymax, but a maximum is below its minimum; " +
			"for x y width height, put the count 1 before them")
	}
	return []box{{left: n[0], top: n[1], right: n[2], bottom: n[3], place: place}}, nil
}
