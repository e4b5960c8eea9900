package annotated

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/jsonfile"
)

type labelMeFile struct {
	ImagePath               string
	ImageWidth, ImageHeight scalar
	Shapes                  []labelMeShape
}

type labelMeShape struct {
	Label, Difficult scalar
	Type             string `json:"shape_type"`
	Points           [][]scalar
}

func isLabelMe(text string) bool {
	return strings.Contains(text, `"shapes"`) &&
		(strings.Contains(text, `"imagePath"`) || strings.Contains(text, `"shape_type"`))
}

func (r *reader) labelMe(path, text string) ([]*photo, error) {
	r.format = "LabelMe"
	var file labelMeFile
	if err := jsonfile.Decode([]byte(text), &file); err != nil {
		return nil, at(path, err)
	}
	find, stem := finderFor(path, r.images, ".", "../images", "images", ".."), stemOf(path)
	p := find.photo(file.ImagePath, path)
	if p.err != nil || p.guess != nil || stemOf(p.path) != stem { // renaming a pair leaves imagePath stale
		p = cmp.Or(find.namesake(stem, filepath.Ext(file.ImagePath), path), p)
	}
	p.declared = declaredSize(string(file.ImageWidth), string(file.ImageHeight))
	for i, shape := range file.Shapes {
		place := fmt.Sprintf("%s: shapes[%d]", path, i)
		if slices.Contains([]string{"point", "points", "line", "linestrip"}, shape.Type) {
			r.warn(Tiny, fmt.Errorf("%s: a shape of the type %q has no area, and is left out", place, shape.Type))
			continue
		}
		b, err := shape.box()
		if err != nil {
			r.fail(Malformed, at(place, err))
			continue
		}
		b.class, b.ignored, b.place = class{name: string(shape.Label)}, isSet(string(shape.Difficult)), place
		p.boxes = append(p.boxes, b)
	}
	return []*photo{p}, nil
}

func (s labelMeShape) box() (box, error) {
	var fields []string
	for _, point := range s.Points {
		if len(point) != 2 {
			return box{}, fmt.Errorf("a point has %d numbers, and not x and y", len(point))
		}
		fields = append(fields, string(point[0]), string(point[1]))
	}
	n, err := parseCoordinates(fields)
	switch {
	case err != nil:
		return box{}, err
	case len(s.Points) < 2:
		return box{}, errors.New(`"points" needs two points or more`)
	case s.Type == "circle": // its centre, and a point on its edge
		diameter := 2 * math.Hypot(n[2]-n[0], n[3]-n[1])
		return centreAndSize.box([]float64{n[0], n[1], diameter, diameter}), nil
	}
	return boxAround(n), nil
}
