package annotated

import (
	"fmt"
	"image"
	"slices"

	"github.com/gridboost/gridboost/boost/channels"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// OpenWhole is Open for channel features: it fills in Whole, and decodes no file.
// The errors of those photos must be given to Finish.
func OpenWhole(src Source) (*Samples, error) {
	s := newSamples(src, host.Room(src.Memory))
	s.uncut = true
	s.run()
	return s, s.firstFatal()
}

// listWhole puts the files first, as Finish expects.
func (s *Samples) listWhole() error {
	if err := s.checkMemory(); err != nil {
		return err
	}
	s.Shrinkage = 1
	for _, p := range s.photos {
		from := p.header.Size()
		to := sizeWithin(from, s.src.MaxSide)
		whole := channels.Photo{
			Path: p.path, Size: to, IsCrop: p.isCrop, NoNegatives: s.src.NoPhotoNegatives && !p.listed,
		}
		for _, b := range p.boxes {
			if r := shrinkOutwards(p.covered(b), from, to); b.usable {
				whole.Objects = append(whole.Objects, r)
				s.Shrinkage = max(s.Shrinkage, float64(from.X)/float64(to.X))
			} else if !r.Empty() {
				whole.Ignored = append(whole.Ignored, r)
			}
		}
		if len(whole.Objects) > 0 || !whole.IsCrop && !whole.NoNegatives {
			s.Whole, s.pending = append(s.Whole, whole), append(s.pending, p)
		}
	}
	crops, size := s.Data.Positives, s.Window()
	for i := range s.origins {
		picture := &image.Gray{Pix: crops.At(i), Stride: size.X, Rect: image.Rectangle{Max: size}}
		s.Whole = append(s.Whole, channels.Photo{Picture: picture, IsCrop: true})
	}
	for _, b := range s.Data.Backgrounds {
		s.Whole = append(s.Whole, channels.Photo{Picture: b.Picture})
	}
	if !s.src.Gray {
		s.compareColors()
	}
	return nil
}

// compareColors looks only at the first object and the first background, as a set is usually of one kind.
func (s *Samples) compareColors() {
	isPositive := func(p channels.Photo) bool { return p.IsCrop || len(p.Objects) > 0 }
	givesBoth := func(p channels.Photo) bool { return isPositive(p) && !p.IsCrop && !p.NoNegatives }
	if slices.ContainsFunc(s.Whole, givesBoth) {
		return
	}
	object := slices.IndexFunc(s.Whole, isPositive)
	background := slices.IndexFunc(s.Whole, func(p channels.Photo) bool { return !isPositive(p) })
	if min(object, background) < 0 {
		return
	}
	kindOf := func(p channels.Photo) string {
		if p.Picture == nil {
			p.Picture, _ = gray.LoadColor(p.Path) // Training reports a file that cannot be read.
		}
		switch p.Picture.(type) {
		case nil:
			return ""
		case *image.Gray:
			return "grey"
		}
		return "in colour"
	}
	if a, b := kindOf(s.Whole[object]), kindOf(s.Whole[background]); a != b && a != "" && b != "" {
		s.warn(Doubtful, fmt.Errorf("%s is %s and %s is %s, "+
			"so the detector may learn only that difference: give --gray",
			s.src.Pos, a, s.src.Neg, b))
	}
}

// DecodeWhole is the channels.Training.Decode for the files that this source lists.
func (src Source) DecodeWhole(file []byte) (image.Image, error) {
	if src.Gray {
		return src.DecodeBackground(file)
	}
	picture, err := gray.DecodeColor(file)
	if err != nil {
		return nil, err
	}
	if to := sizeWithin(picture.Bounds().Size(), src.MaxSide); to != picture.Bounds().Size() {
		return gray.ResizeColor(picture, to), nil
	}
	return picture, nil
}
