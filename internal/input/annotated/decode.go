package annotated

import (
	"fmt"
	"image"
	"runtime"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// decodingBytes is what a pixel takes while it is decoded: its colours, and grey twice.
const decodingBytes = 6

// photoSamples are the positives and the background that one photo gives.
type photoSamples struct {
	crops      []uint8
	background cascade.Background
}

// decode reads each photo once, for its crops and as a background.
func (s *Samples) decode() error {
	if err := s.checkMemory(); err != nil {
		return err
	}
	samples := make([]photoSamples, len(s.photos))
	parallel.For(runtime.GOMAXPROCS(0), len(s.photos), func(_, i int) {
		samples[i], s.photos[i].err = s.extract(s.photos[i])
	})
	for i, p := range s.photos {
		switch {
		case p.err != nil && p.listed && len(p.boxes) == 0:
			s.badBackground(p)
			continue
		case p.err != nil:
			s.fail(MissingPhoto, at(p.place, p.err))
			continue
		case samples[i].background.Picture != nil:
			s.addBackground(samples[i].background, p.path)
		}
		s.Data.Positives.Pixels = append(s.Data.Positives.Pixels, samples[i].crops...)
		for _, b := range p.boxes {
			if b.usable {
				s.origins = append(s.origins, b.place)
			}
		}
	}
	return nil
}

func (s *Samples) addBackground(b cascade.Background, origin string) {
	s.Data.Backgrounds, s.backgroundOrigins = append(s.Data.Backgrounds, b), append(s.backgroundOrigins, origin)
}

func (s *Samples) isBackground(p *photo) bool {
	return p.listed || !s.src.NoPhotoNegatives && !p.isCrop && p.hasRoom(s.Window())
}

func (s *Samples) extract(p *photo) (found photoSamples, err error) {
	if len(p.boxes) == 0 && !s.isBackground(p) {
		return found, nil
	}
	picture, err := gray.Load(p.path)
	if err != nil {
		return found, err
	}
	if picture.Rect != p.bounds() {
		return found, fmt.Errorf("%s: it has %s pixels, and its header says %s",
			p.path, sizeText(picture.Rect.Size()), sizeText(p.header.Size()))
	}
	for _, b := range p.boxes {
		if b.usable {
			found.crops = append(found.crops, gray.Resize(picture.SubImage(b.rect).(*image.Gray), s.Window()).Pix...)
		}
	}
	if s.isBackground(p) {
		found.background = shrunk(cascade.Background{Picture: picture, Objects: p.objects()}, s.src.MaxSide)
	}
	return found, nil
}

func (s *Samples) checkMemory() error {
	var backgrounds, crops, held, largest int
	for _, p := range s.photos {
		if s.isBackground(p) {
			backgrounds++
			held += area(sizeWithin(p.header.Size(), s.src.MaxSide))
		}
		crops += len(p.boxes)
		largest = max(largest, area(p.header.Size()))
	}
	// The crops are held twice while they are joined.
	need := int64(held + 2*crops*area(s.Window()) + decodingBytes*largest*min(runtime.GOMAXPROCS(0), len(s.photos)))
	if s.memory > 0 && need > s.memory {
		return fmt.Errorf("reading %d backgrounds and %d crops needs %v of memory, and %v is free; "+
			"shrink the backgrounds with --max-side, or use fewer, as with --no-photo-negatives",
			backgrounds, crops, host.Bytes(need), host.Bytes(s.memory))
	}
	return nil
}

func sizeWithin(size image.Point, maxSide int) image.Point {
	longer := max(size.X, size.Y)
	if maxSide == 0 || longer <= maxSide {
		return size
	}
	return image.Pt(max(1, (size.X*maxSide+longer/2)/longer), max(1, (size.Y*maxSide+longer/2)/longer))
}

// shrunk rounds the objects outwards, so that they stay covered.
func shrunk(b cascade.Background, maxSide int) cascade.Background {
	from := b.Picture.Rect.Size()
	to := sizeWithin(from, maxSide)
	if to == from {
		return b
	}
	small := cascade.Background{Picture: gray.Resize(b.Picture, to)}
	for _, r := range b.Objects {
		right, bottom := (r.Max.X*to.X+from.X-1)/from.X, (r.Max.Y*to.Y+from.Y-1)/from.Y
		small.Objects = append(small.Objects, image.Rect(r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y, right, bottom))
	}
	return small
}
