package imageset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

func loadArray(src Source, images *ndarray.Array) (*Set, error) {
	if images.Element.IsText() {
		return nil, infile.Error(src.Data, errors.New("the array holds text, not pixels"))
	}
	form, err := findLayout(images, src.window())
	if err != nil {
		return nil, infile.Error(src.Data, err)
	}
	size := cmp.Or(src.window(), form.size)
	if err := infile.CheckMemory(images.Shape[0], labelset.BytesPerExample); err != nil {
		return nil, infile.Error(src.Data, err)
	}
	chosen, err := src.selectByLabelFile(images.Shape[0])
	if err != nil {
		return nil, err
	}
	reader := pixelReader{array: images, layout: form, kept: chosen.Kept}
	set := newSet(chosen, size, strconv.Itoa)
	if err := reader.fill(set); err != nil {
		return nil, infile.Error(src.Data, err)
	}
	return set, nil
}

// pixelReader streams the chosen examples of an array into a Set.
type pixelReader struct {
	array  *ndarray.Array
	layout layout
	kept   []int
	scale  float64 // from stored values to 0..255
}

func (r *pixelReader) fill(set *Set) (err error) {
	if r.scale, err = r.findScale(); err != nil {
		return err
	}
	if r.array.Fortran {
		return r.fillFromColumns(set)
	}
	if set.Pixels, err = set.allocate(set.Width * set.Height); err != nil {
		return err
	}
	fit := r.layout.converter(set.size())
	filled := 0
	return r.array.Each(r.layout.values(), func(example int, raw []byte) error {
		if filled < len(r.kept) && r.kept[filled] == example {
			fit(set.Image(filled), r.levels(raw))
			filled++
		}
		return nil
	})
}

// fillFromColumns reads Fortran order, where a run is one value of every example.
func (r *pixelReader) fillFromColumns(set *Set) error {
	values := r.layout.values()
	all, err := set.allocate(values)
	if err != nil {
		return err
	}
	err = r.array.Each(r.array.Shape[0], func(run int, raw []byte) error {
		column, position := r.levels(raw), fortranToC(run, r.array.Shape[1:])
		for i, example := range r.kept {
			all[i*values+position] = column[example]
		}
		return nil
	})
	if err != nil {
		return err
	}
	if r.layout.channels == 1 && r.layout.size == set.size() {
		set.Pixels = all
		return nil
	}
	if set.Pixels, err = set.allocate(set.Width * set.Height); err != nil {
		return err
	}
	fit := r.layout.converter(set.size())
	for i := range r.kept {
		fit(set.Image(i), all[i*values:][:values])
	}
	return nil
}

func fortranToC(position int, shape []int) int {
	converted := 0
	for _, length := range shape {
		converted = converted*length + position%length
		position /= length
	}
	return converted
}

// levels converts raw elements to 0..255, in place.
func (r *pixelReader) levels(raw []byte) []uint8 {
	if r.array.Element.IsByte() {
		return raw
	}
	element := r.array.Element
	levels := raw[:len(raw)/element.Size]
	for i := range levels {
		levels[i] = uint8(math.Round(element.Number(raw[i*element.Size:]) * r.scale))
	}
	return levels
}

// findScale checks every value, and tells the range 0..1 from 0..255. Dropped
// examples count too, so that an image's pixels do not depend on the classes chosen.
func (r *pixelReader) findScale() (float64, error) {
	if r.array.Element.IsByte() {
		return 1, nil
	}
	element := r.array.Element
	length := r.layout.values()
	if r.array.Fortran {
		length = r.array.Shape[0]
	}
	var largest float64
	var firstFraction string
	err := r.array.Each(length, func(run int, raw []byte) error {
		for i := range length {
			value := element.Number(raw[i*element.Size:])
			if !(value >= -gray.UnitSlack && value <= 255) {
				return fmt.Errorf("%s, but pixels must be from 0 to 255, or floats from 0 to 1",
					r.describe(run, i, value))
			}
			if firstFraction == "" && value != math.Trunc(value) {
				firstFraction = r.describe(run, i, value)
			}
			largest = max(largest, value)
		}
		return nil
	})
	switch {
	case err != nil:
		return 0, err
	case largest <= 1+gray.UnitSlack && (element.Kind == 'f' || element.Kind == 'b'):
		return 255, nil
	case firstFraction != "":
		return 0, fmt.Errorf("%s and the largest value is %.7g, so the scale is unclear; "+
			"save floats from 0 to 1, or round to whole numbers from 0 to 255", firstFraction, largest)
	}
	return 1, nil
}

func (r *pixelReader) describe(run, position int, value float64) string {
	example := run
	if r.array.Fortran {
		example = position
	}
	return fmt.Sprintf("image %d holds %.7g", example, value)
}
