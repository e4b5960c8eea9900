package annotated

import (
	"cmp"
	"fmt"
	"image"
	"runtime"
	"slices"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// decodingBytes is what a pixel takes while it is decoded: its colours, and grey twice.
const decodingBytes = 6

// decode cuts the crops out of the photos, and lists those that are backgrounds.
func (s *Samples) decode() error {
	if err := s.checkMemory(); err != nil {
		return err
	}
	crops := make([][]uint8, len(s.photos))
	extract := func(wanted func(*photo) bool) {
		parallel.For(s.src.threads(), len(s.photos), func(_, i int) {
			if p := s.photos[i]; wanted(p) {
				crops[i], p.err = s.extract(p)
			}
		})
	}
	extract(func(p *photo) bool { return len(p.boxes) > 0 })
	// A refusal says how many problems there are, so it needs them all.
	if !s.lazy || slices.ContainsFunc(s.photos, func(p *photo) bool { return p.err != nil }) {
		extract(func(p *photo) bool { return len(p.boxes) == 0 && s.isBackground(p) })
	}
	for i, p := range s.photos {
		if p.err != nil {
			s.unreadable(p)
			continue
		}
		if s.isBackground(p) {
			s.addBackground(p)
		}
		s.Data.Positives.Pixels = append(s.Data.Positives.Pixels, crops[i]...)
		for _, b := range p.boxes {
			if b.usable {
				s.origins = append(s.origins, b.place)
			}
		}
	}
	return nil
}

func (s *Samples) unreadable(p *photo) {
	if p.listed && len(p.boxes) == 0 {
		s.badBackground(p)
	} else {
		s.fail(MissingPhoto, at(p.place, p.err))
	}
}

func (s *Samples) addBackground(p *photo) {
	from := p.header.Size()
	to := sizeWithin(from, s.src.MaxSide)
	file := cascade.BackgroundFile{Path: p.path, Size: to}
	for _, r := range p.objects() {
		file.Objects = append(file.Objects, shrinkOutwards(r, from, to))
	}
	s.Data.Files, s.pending = append(s.Data.Files, file), append(s.pending, p)
	s.backgroundOrigins = append(s.backgroundOrigins, p.path)
}

// shrinkOutwards moves a box to a shrunk photo, and rounds it so that its object stays covered.
func shrinkOutwards(r image.Rectangle, from, to image.Point) image.Rectangle {
	right, bottom := (r.Max.X*to.X+from.X-1)/from.X, (r.Max.Y*to.Y+from.Y-1)/from.Y
	return image.Rect(r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y, right, bottom)
}

func (s *Samples) isBackground(p *photo) bool {
	return p.listed || !s.src.NoPhotoNegatives && !p.isCrop && p.hasRoom(s.Window())
}

func (s *Samples) extract(p *photo) (crops []uint8, err error) {
	picture, err := infile.Parse(p.path, func(file []byte) (*image.Gray, error) { return decodeAs(file, p.header) })
	if err != nil {
		return nil, err
	}
	for _, b := range p.boxes {
		if b.usable {
			crops = append(crops, gray.Resize(picture.SubImage(b.rect).(*image.Gray), s.Window()).Pix...)
		}
	}
	return crops, nil
}

func decodeAs(file []byte, header gray.Header) (*image.Gray, error) {
	picture, err := gray.Decode(file)
	if err == nil && picture.Rect.Size() != header.Size() {
		return nil, fmt.Errorf("it has %s pixels, and its header says %s",
			sizeText(picture.Rect.Size()), sizeText(header.Size()))
	}
	return picture, err
}

// DecodeBackground is the cascade.Training.Decode for the files that this source lists.
func (src Source) DecodeBackground(file []byte) (*image.Gray, error) {
	header, err := gray.DecodeHeader(file)
	if err != nil {
		return nil, err
	}
	picture, err := decodeAs(file, header)
	if err != nil {
		return nil, err
	}
	return src.shrunk(picture), nil
}

func (src Source) threads() int { return cmp.Or(src.Threads, runtime.GOMAXPROCS(0)) }

// checkMemory refuses photos by their headers, as the largest may all be decoded at once.
func (s *Samples) checkMemory() error {
	largest := slices.SortedFunc(slices.Values(s.photos), func(a, b *photo) int {
		return area(b.header.Size()) - area(a.header.Size())
	})
	threads, crops, pixels := min(s.src.threads(), len(largest)), 0, 0
	for i, p := range largest {
		if crops += len(p.boxes); i < threads {
			pixels += area(p.header.Size())
		}
	}
	// The crops are held twice while they are joined.
	if need := int64(2*crops*area(s.Window()) + decodingBytes*pixels); s.memory > 0 && need > s.memory {
		return fmt.Errorf("%s: reading photos of up to its %s pixels on %s, and %s, needs %v of memory, "+
			"and there is %v; use smaller photos, fewer --threads or more --memory",
			largest[0].path, sizeText(largest[0].header.Size()), plural.Count(threads, "thread"),
			plural.Count(crops, "crop"), host.Bytes(need), host.Bytes(s.memory))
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

func (src Source) shrunk(picture *image.Gray) *image.Gray {
	if to := sizeWithin(picture.Rect.Size(), src.MaxSide); to != picture.Rect.Size() {
		return gray.Resize(picture, to)
	}
	return picture
}
