package annotated

import (
	"encoding/json"
	"fmt"
	"image"
	"regexp"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/jsonfile"
)

var startsAsJSON = regexp.MustCompile(`^(\{|\[\s*[{\[\]])`)

type cocoFile struct {
	Images []struct {
		ID            scalar
		FileName      string `json:"file_name"`
		Width, Height scalar
	}
	Annotations []cocoAnnotation
	Categories  []struct{ ID, Name scalar }
}

type cocoAnnotation struct {
	ImageID         scalar `json:"image_id"`
	CategoryID      scalar `json:"category_id"`
	BBox            []scalar
	IsCrowd, Ignore scalar
}

// scalar is the text of a JSON value, since writers differ on what they quote.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if text[0] == '"' || string(text) == "null" {
		return json.Unmarshal(text, (*string)(s))
	}
	*s = scalar(strings.TrimSuffix(string(text), ".0"))
	return nil
}

func isSet(flag string) bool {
	flag = strings.TrimSpace(flag)
	return flag == "1" || strings.EqualFold(flag, "true")
}

// declaredSize is zero unless both sides are given, as some tools write 0 or nothing.
func declaredSize(width, height string) image.Point {
	if sides, err := parseCoordinates([]string{width, height}); err == nil && min(sides[0], sides[1]) >= 1 {
		return image.Pt(int(sides[0]), int(sides[1]))
	}
	return image.Point{}
}

func isCOCO(text string) bool {
	return strings.Contains(text, `"images"`) && strings.Contains(text, `"file_name"`)
}

func (r *reader) coco(path, text string) (photos []*photo, err error) {
	r.format = "COCO"
	var file cocoFile
	if err := jsonfile.Decode([]byte(text), &file); err != nil {
		return nil, at(path, err)
	}
	if len(file.Images) == 0 {
		return nil, fmt.Errorf(`%s: it is JSON, but not COCO or LabelMe: it lists no "images" or "shapes"`, path)
	}
	// annotations/instances_train2017.json describes train2017/.
	split := stemOf(path)
	split = split[strings.LastIndex(split, "_")+1:]
	find := finderFor(path, r.images,
		".", split, "images/"+split, "images", "data", "../"+split, "../images/"+split, "../images", "..")
	byID := map[scalar]*photo{}
	for i, entry := range file.Images {
		place := fmt.Sprintf("%s: images[%d]", path, i)
		p := find.photo(entry.FileName, place)
		p.declared = declaredSize(string(entry.Width), string(entry.Height))
		switch other := byID[entry.ID]; {
		case other != nil:
			r.fail(Malformed, fmt.Errorf("%s: the id %q is also that of %s", place, entry.ID, other.path))
		case entry.FileName == "":
			r.fail(Malformed, fmt.Errorf(`%s: "file_name" is missing`, place))
			byID[entry.ID] = p
		default:
			byID[entry.ID], photos = p, append(photos, p)
		}
	}
	names := map[scalar]scalar{}
	for _, category := range file.Categories {
		names[category.ID] = category.Name
	}
	for i, a := range file.Annotations {
		place := fmt.Sprintf("%s: annotations[%d]", path, i)
		b, err := a.box()
		p := byID[a.ImageID]
		switch {
		case err != nil:
			r.fail(Malformed, at(place, err))
		case p == nil:
			r.fail(Malformed, fmt.Errorf("%s: no image has the id %q", place, a.ImageID))
		default:
			b.place, b.class = place, class{string(names[a.CategoryID]), string(a.CategoryID)}
			p.boxes = append(p.boxes, b)
		}
	}
	return photos, nil
}

func (a cocoAnnotation) box() (box, error) {
	if len(a.BBox) != 4 {
		return box{}, fmt.Errorf(`"bbox" has %d numbers, and not x, y, width and height`, len(a.BBox))
	}
	n, err := parseCoordinates([]string{string(a.BBox[0]), string(a.BBox[1]), string(a.BBox[2]), string(a.BBox[3])})
	if err != nil {
		return box{}, err
	}
	b := cornerAndSize.box(n)
	b.ignored = isSet(string(a.IsCrowd)) || isSet(string(a.Ignore))
	return b, nil
}
