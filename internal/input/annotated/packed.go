package annotated

import (
	"cmp"
	"errors"
	"fmt"
	"image"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/input/imageset"
	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/input/vec"
)

// isPacked reports whether a file holds many images of one size.
func isPacked(path string) bool { return isFile(path) && (ndarray.Is(path) || vec.Is(path)) }

// packedPositives reads an array or a .vec.
func (s *Samples) packedPositives() (err error) {
	s.Files = append(s.Files, s.src.Pos)
	if s.src.Class != "" {
		return at(s.src.Pos, errNoClasses)
	}
	if ndarray.Is(s.src.Pos) {
		err = s.arrayPositives()
	} else {
		err = s.vecPositives()
	}
	if err != nil {
		return err
	}
	for i := range s.Data.Positives.Len() {
		s.origins = append(s.origins, fmt.Sprintf("%s: crop %d", s.src.Pos, i))
	}
	return nil
}

func (s *Samples) vecPositives() error {
	s.Format = ".vec"
	file, err := vec.Load(s.src.Pos)
	if err != nil {
		return err
	}
	shape, err := file.Shape()
	s.Proposal = shape
	window := cmp.Or(s.src.window(), shape)
	if s.uncut && err == nil && area(window) != file.Area {
		window = shape
	}
	switch {
	case window == image.Point{}:
		return at(s.src.Pos, err)
	case area(window) != file.Area && err == nil:
		return fmt.Errorf("%s: its crops have %d pixels and look like %s, but a window of %s has %d",
			s.src.Pos, file.Area, sizeText(shape), sizeText(window), area(window))
	case area(window) != file.Area:
		return fmt.Errorf("%s: its crops have %d pixels, but a window of %s has %d",
			s.src.Pos, file.Area, sizeText(window), area(window))
	}
	for _, warning := range file.Warnings(window, s.src.window()) {
		s.warn(Doubtful, fmt.Errorf("%s: %s", s.src.Pos, warning))
	}
	s.Data.Positives = haar.Images{Width: window.X, Height: window.Y, Pixels: file.Pixels}
	return nil
}

func (s *Samples) arrayPositives() error {
	s.Format = "array"
	set, err := imageset.Load(imageset.Source{Data: s.src.Pos, Width: s.src.Width, Height: s.src.Height})
	if err != nil {
		return err
	}
	size, window := image.Pt(set.Width, set.Height), s.src.window()
	if s.uncut {
		window = size
	} else if window == (image.Point{}) {
		s.Proposal = proposeWindow([]image.Point{size})
		window = s.Proposal
	}
	s.Data.Positives = haar.Images{Width: window.X, Height: window.Y, Pixels: set.Pixels}
	if size != window {
		s.Data.Positives.Pixels = make([]uint8, set.Len()*area(window))
		resizer := gray.NewResizer(size, window)
		for i := range set.Len() {
			resizer.Resize(s.Data.Positives.At(i), set.Image(i), size.X)
		}
	}
	return nil
}

// packedBackgrounds takes each image of an array or a .vec for a background.
func (s *Samples) packedBackgrounds() error {
	s.Files = append(s.Files, s.src.Neg)
	set, err := imageset.Load(imageset.Source{Data: s.src.Neg})
	if window := s.Window(); err != nil && window != (image.Point{}) {
		// Flat rows do not show their shape, which may be the window's.
		set, err = imageset.Load(imageset.Source{Data: s.src.Neg, Width: window.X, Height: window.Y})
	}
	if err != nil {
		return err
	}
	for _, warning := range set.Warnings {
		s.warn(Doubtful, errors.New(warning))
	}
	for i := range set.Len() {
		picture := &image.Gray{Pix: set.Image(i), Stride: set.Width, Rect: image.Rect(0, 0, set.Width, set.Height)}
		s.Data.Backgrounds = append(s.Data.Backgrounds, cascade.Background{Picture: s.src.shrunk(picture)})
		s.backgroundOrigins = append(s.backgroundOrigins, fmt.Sprintf("%s: image %d", s.src.Neg, i))
	}
	s.listed = set.Len()
	return nil
}
