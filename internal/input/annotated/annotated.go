// Package annotated reads what a detector learns from and is judged on: crops, photos with
// boxes in the usual formats, and backgrounds. docs/annotations.md describes the formats.
package annotated

import (
	"errors"
	"fmt"
	"image"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// Source says where the samples are.
type Source struct {
	// Pos holds crops or annotations, and Neg, which may be empty, backgrounds.
	Pos, Neg string
	// Class picks one category of the annotations, by name or number.
	Class string
	// Images is the photos' folder, for when the annotations do not lead to it.
	Images string
	// Width and Height are the window; zero asks for a proposal.
	Width, Height int
	// MaxSide, if set, shrinks backgrounds that have a longer side.
	MaxSide int
	// NoPhotoNegatives keeps annotated photos from serving as backgrounds outside their boxes.
	NoPhotoNegatives bool
	// Strict makes an unreadable background an error.
	Strict bool
	// Gray has DecodeWhole drop the colours.
	Gray bool
	// Memory and Threads are those of a rank. Zero means all that are free.
	Memory  int64
	Threads int
}

func (src Source) window() image.Point { return image.Pt(src.Width, src.Height) }

func (src Source) validate() error {
	switch {
	case src.Pos == "":
		return errors.New("no positives: give --pos")
	case src.MaxSide < 0:
		return fmt.Errorf("--max-side is %d, but it is a length in pixels", src.MaxSide)
	case src.window() != image.Point{}:
		return haar.CheckWindow(src.Width, src.Height, haar.None)
	}
	return nil
}

// Load reads the samples, in an order that depends on nothing but the files' names and content.
// There is one warning for each kind of problem that does not stop training. Backgrounds that are files are
// decoded to check them, but not kept.
func Load(src Source) (data *cascade.Data, warnings []string, err error) {
	s := newSamples(src, host.Room(src.Memory))
	s.run()
	if err := s.firstFatal(); err != nil {
		return nil, nil, err
	}
	return &s.Data, s.warnings(), nil
}

// Open is Load for training, which has the workers decode the files that are only backgrounds.
// Their errors must be given to Finish.
func Open(src Source) (*Samples, error) {
	s := newSamples(src, host.Room(src.Memory))
	s.lazy = true
	s.run()
	return s, s.firstFatal()
}

// Finish takes the error of each of Data.Files or of Whole, and returns what Load would.
func (s *Samples) Finish(errs []error) (warnings []string, err error) {
	for i, p := range s.pending {
		if p.err = errs[i]; p.err != nil {
			s.unreadable(p)
		}
	}
	if !s.Refused() {
		if err := s.checkBackgroundsLeft(); err != nil {
			s.fail(Impossible, err)
		}
	}
	if err := s.firstFatal(); err != nil {
		return nil, err
	}
	return s.warnings(), nil
}
