package annotated

import (
	"fmt"
	"regexp"
	"strings"
)

var dlibRoot = regexp.MustCompile(`<dataset[\s>]`)

// dlibFile is the XML of dlib's imglab.
type dlibFile struct {
	Images []struct {
		File   string    `xml:"file,attr"`
		Width  string    `xml:"width,attr"`
		Height string    `xml:"height,attr"`
		Boxes  []dlibBox `xml:"box"`
	} `xml:"images>image"`
}

type dlibBox struct {
	Left      string `xml:"left,attr"`
	Top       string `xml:"top,attr"`
	Width     string `xml:"width,attr"`
	Height    string `xml:"height,attr"`
	Ignore    string `xml:"ignore,attr"`
	Difficult string `xml:"difficult,attr"`
	Label     string `xml:"label"`
}

func isDlib(text string) bool {
	return dlibRoot.MatchString(text) && strings.Contains(text, "<images") && !vocRoot.MatchString(text)
}

func (r *reader) dlib(path, text string) (photos []*photo, err error) {
	r.format = "dlib"
	var file dlibFile
	if err := decodeXML(text, &file); err != nil {
		return nil, at(path, err)
	}
	find := finderFor(path, r.images, ".", "images")
	for i, entry := range file.Images {
		p := find.photo(entry.File, fmt.Sprintf("%s: image %d", path, i+1))
		p.declared, photos = declaredSize(entry.Width, entry.Height), append(photos, p)
		for j, o := range entry.Boxes {
			place := fmt.Sprintf("%s, box %d", p.place, j+1)
			n, err := parseCoordinates([]string{o.Left, o.Top, o.Width, o.Height})
			if err != nil {
				r.fail(Malformed, fmt.Errorf("%s: a <box> needs left, top, width and height: %w", place, err))
				continue
			}
			b := cornerAndSize.box(n)
			b.class, b.place = class{name: strings.TrimSpace(o.Label)}, place
			b.ignored = isSet(o.Ignore) || isSet(o.Difficult)
			p.boxes = append(p.boxes, b)
		}
	}
	return photos, nil
}
