package annotated

import (
	"fmt"
	"image"

	"github.com/gridboost/gridboost/internal/sys/host"
)

// Inspect reads all that can be read of src, and looks for what would spoil training as well as
// for what would stop it. The contrast of crops matters to Haar features only.
func Inspect(src Source, forHaar bool) *Samples {
	s := newSamples(src, host.Room(src.Memory))
	s.keepGoing = true
	s.run()
	s.findEnlarged()
	s.findDuplicates()
	if forHaar {
		s.findFaint()
	}
	s.findSmallBackgrounds()
	return s
}

func (s *Samples) findEnlarged() {
	window := s.Window()
	for _, p := range s.photos {
		for _, b := range p.boxes {
			if b.usable && 4*area(b.rect.Size()) < area(window) {
				s.warn(Enlarged, fmt.Errorf("%s is under half the size of the %s window, so its crop is blurred",
					&b, sizeText(window)))
			}
		}
	}
}

func (s *Samples) findDuplicates() {
	first := map[string]int{}
	for i, origin := range s.origins {
		pixels := string(s.Data.Positives.At(i))
		if earlier, seen := first[pixels]; seen {
			s.warn(Duplicate, fmt.Errorf("%s: the crop is the same as that of %s", origin, s.origins[earlier]))
		} else {
			first[pixels] = i
		}
	}
}

func (s *Samples) findFaint() {
	s.Faint = make([]bool, len(s.origins))
	kept := 0
	for i, origin := range s.origins {
		if s.Faint[i] = isFaint(s.Data.Positives.At(i), s.Window()); s.Faint[i] {
			s.warn(Faint, fmt.Errorf("%s: the crop is too faint for a Haar detector, and is left out", origin))
		} else {
			kept++
		}
	}
	if kept == 0 && len(s.origins) > 0 {
		s.fail(Impossible, fmt.Errorf("%s: all %d positives are too faint: "+
			"a Haar detector needs a standard deviation above 10 grey levels; LBP does not", s.src.Pos, len(s.origins)))
	}
}

// isFaint is the detector's rule: a standard deviation of at most 10 inside a border of one pixel.
func isFaint(crop []uint8, size image.Point) bool {
	var count, sum, squares int64
	for y := 1; y < size.Y-1; y++ {
		for x := 1; x < size.X-1; x++ {
			pixel := int64(crop[y*size.X+x])
			count, sum, squares = count+1, sum+pixel, squares+pixel*pixel
		}
	}
	return count*squares-sum*sum <= 100*count*count
}

func (s *Samples) findSmallBackgrounds() {
	window, sizes, small := s.Window(), s.BackgroundSizes(), 0
	for i, size := range sizes {
		if size.X < window.X || size.Y < window.Y {
			small++
			s.warn(SmallBackground, fmt.Errorf("%s: a background of %s is smaller than the %s window, "+
				"and gives nothing", s.backgroundOrigins[i], sizeText(size), sizeText(window)))
		}
	}
	if small > 0 && small == len(sizes) {
		s.fail(Impossible, fmt.Errorf("none of the %d backgrounds is as large as the window of %s",
			small, sizeText(window)))
	}
}
