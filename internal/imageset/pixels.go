package imageset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// unitSlack lets floats stray from 0..1 by the rounding of earlier processing.
const unitSlack = 1e-4

func loadArray(src Source, images *array) (*Set, error) {
	if images.element.isText() {
		return nil, inFile(src.Data, errors.New("the array holds text, not pixels"))
	}
	form, err := findLayout(images, src.window())
	if err != nil {
		return nil, inFile(src.Data, err)
	}
	size := cmp.Or(src.window(), form.size)
	if err := checkMemory(images.shape[0], bookkeepingPerExample); err != nil {
		return nil, inFile(src.Data, err)
	}
	chosen, err := src.selectByLabelFile(images.shape[0])
	if err != nil {
		return nil, err
	}
	reader := pixelReader{array: images, layout: form, kept: chosen.kept}
	set := newSet(chosen, size, strconv.Itoa)
	if err := reader.fill(set); err != nil {
		return nil, inFile(src.Data, err)
	}
	return set, nil
}

// pixelReader streams the chosen examples of an array into a Set.
type pixelReader struct {
	array  *array
	layout layout
	kept   []int
	scale  float64 // from stored values to 0..255
}

func (r *pixelReader) fill(set *Set) (err error) {
	if r.scale, err = r.findScale(); err != nil {
		return err
	}
	if r.array.fortran {
		return r.fillFromColumns(set)
	}
	if set.Pixels, err = allocate(set.Len(), set.Width*set.Height); err != nil {
		return err
	}
	fit := r.layout.fitter(set.size())
	filled := 0
	return r.array.each(r.layout.values(), func(example int, raw []byte) error {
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
	all, err := allocate(set.Len(), values)
	if err != nil {
		return err
	}
	err = r.array.each(r.array.shape[0], func(run int, raw []byte) error {
		column, position := r.levels(raw), fortranToC(run, r.array.shape[1:])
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
	if set.Pixels, err = allocate(set.Len(), set.Width*set.Height); err != nil {
		return err
	}
	fit := r.layout.fitter(set.size())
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

func (r *pixelReader) holdsBytes() bool {
	return r.array.element.kind == 'u' && r.array.element.size == 1
}

// levels converts raw elements to 0..255, in place.
func (r *pixelReader) levels(raw []byte) []uint8 {
	if r.holdsBytes() {
		return raw
	}
	element := r.array.element
	levels := raw[:len(raw)/element.size]
	for i := range levels {
		levels[i] = uint8(math.Round(element.number(raw[i*element.size:]) * r.scale))
	}
	return levels
}

// findScale checks every value, and tells the range 0..1 from 0..255. Dropped
// examples count too, so that an image's pixels do not depend on the classes chosen.
func (r *pixelReader) findScale() (float64, error) {
	if r.holdsBytes() {
		return 1, nil
	}
	element := r.array.element
	length := r.layout.values()
	if r.array.fortran {
		length = r.array.shape[0]
	}
	var largest float64
	var firstFraction string
	err := r.array.each(length, func(run int, raw []byte) error {
		for i := range length {
			value := element.number(raw[i*element.size:])
			if !(value >= -unitSlack && value <= 255) {
				return fmt.Errorf("%s, but pixels must be from 0 to 255, or floats from 0 to 1", r.describe(run, i, value))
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
	case largest <= 1+unitSlack && (element.kind == 'f' || element.kind == 'b'):
		return 255, nil
	case firstFraction != "":
		return 0, fmt.Errorf("%s and the largest value is %.7g, so the scale is unclear; save floats from 0 to 1, or round to whole numbers from 0 to 255", firstFraction, largest)
	}
	return 1, nil
}

func (r *pixelReader) describe(run, position int, value float64) string {
	example := run
	if r.array.fortran {
		example = position
	}
	return fmt.Sprintf("image %d holds %.7g", example, value)
}
