package imageset

import (
	"cmp"
	"errors"
	"image"
	"strconv"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/vec"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// loadVec reads the crops in the window's shape if they have its area, and else resizes them from their own.
func loadVec(src Source) (*Set, error) {
	file, err := vec.Load(src.Data)
	if err != nil {
		return nil, err
	}
	shape := src.window()
	if shape.X*shape.Y != file.Area {
		if shape, err = file.Shape(); err != nil {
			return nil, infile.Error(src.Data, err)
		}
	}
	chosen, err := src.selectByLabelFile(file.Len())
	if err != nil {
		return nil, err
	}
	set := newSet(chosen, cmp.Or(src.window(), shape), strconv.Itoa)
	if set.Pixels, err = set.allocate(set.Width * set.Height); err != nil {
		return nil, infile.Error(src.Data, err)
	}
	resizer := gray.NewResizer(shape, set.size())
	for i, index := range chosen.Kept {
		resizer.Resize(set.Image(i), file.Pixels[index*file.Area:], shape.X)
	}
	for _, warning := range file.Warnings(shape, src.window()) {
		set.Warnings = append(set.Warnings, src.Data+": "+warning)
	}
	return set, nil
}

// loadPairWithVec loads Pos and Neg, of which at least one is a .vec. That one gives the default window.
func loadPairWithVec(src Source) (*Set, error) {
	if safefile.Canonical(src.Pos) == safefile.Canonical(src.Neg) {
		return nil, infile.Error(src.Pos, errors.New("it is given as both --pos and --neg"))
	}
	paths, order, window := [2]string{src.Pos, src.Neg}, [2]int{0, 1}, src.window()
	if !vec.Is(src.Pos) {
		order = [2]int{1, 0}
	}
	var sides [2]*Set
	for _, i := range order {
		side, err := Load(Source{Data: paths[i], Width: window.X, Height: window.Y, IgnoreLabels: true})
		if err != nil {
			return nil, err
		}
		sides[i], window = side, image.Pt(side.Width, side.Height)
	}
	set := &Set{Width: window.X, Height: window.Y, Classes: src.pairClasses()}
	for i, side := range sides {
		set.Pixels, set.Warnings = append(set.Pixels, side.Pixels...), append(set.Warnings, side.Warnings...)
		prefix := ""
		if vec.Is(paths[i]) {
			prefix = paths[i] + "#"
		}
		for _, id := range side.IDs {
			set.IDs, set.Positive = append(set.IDs, prefix+id), append(set.Positive, i == 0)
		}
	}
	return set, nil
}
