package annotated

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/boost/channels"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// photoSide is a shorter side that crops seldom reach.
const photoSide = 300

// Samples are the positives and backgrounds of a Source, as far as they can be read, with all their problems.
type Samples struct {
	problemLog
	// Format and Class say how the positives were understood.
	Format, Class string
	// Proposal is the window that suits the positives, or zero if that is not known.
	Proposal image.Point
	// Photos counts the annotated photos, and Ignored their crowds and difficult objects.
	Photos, Ignored int
	Data            cascade.Data
	// Faint marks the positives that a Haar detector would reject, if Inspect looked for them.
	Faint []bool
	// Whole has the uncut photos, if OpenWhole listed them.
	Whole []channels.Photo
	// Shrinkage is the largest factor by which MaxSide shrinks an object in Whole.
	Shrinkage float64

	src    Source
	memory int64 // in bytes, or 0 if unknown
	// keepGoing says that reading goes on after a fatal problem.
	keepGoing bool
	// lazy says that files which are only backgrounds are not decoded.
	lazy bool
	// uncut says that photos are listed in Whole, and that crops keep their size.
	uncut bool
	// photos are the files of Pos and Neg, each once, and pending those in Data.Files or Whole.
	photos, pending []*photo
	// origins and backgroundOrigins name the places that Data came from.
	origins, backgroundOrigins []string
	// listed counts the backgrounds of Neg.
	listed int
}

func newSamples(src Source, memory int64) *Samples {
	s := &Samples{src: src, memory: memory}
	s.Data.Positives.Width, s.Data.Positives.Height = src.Width, src.Height
	return s
}

// Window is the size of the positives, or zero if none was given or found.
func (s *Samples) Window() image.Point {
	return image.Pt(s.Data.Positives.Width, s.Data.Positives.Height)
}

// BackgroundSizes has the size of each background, of both kinds.
func (s *Samples) BackgroundSizes() (sizes []image.Point) {
	for _, b := range s.Data.Backgrounds {
		sizes = append(sizes, b.Picture.Rect.Size())
	}
	for _, f := range s.Data.Files {
		sizes = append(sizes, f.Size)
	}
	return sizes
}

func (s *Samples) warnings() []string { return s.summary(s.listed) }

func (s *Samples) run() {
	if err := s.src.validate(); err != nil {
		s.fail(Impossible, err)
		return
	}
	gather := s.decode
	if s.uncut {
		gather = s.listWhole
	}
	for _, step := range []func() error{s.readPositives, s.readBackgrounds, gather, s.checkBackgroundsLeft} {
		if err := step(); err != nil {
			s.fail(Impossible, err)
		}
		if s.Refused() && !s.keepGoing {
			return
		}
	}
}

func (s *Samples) readPositives() (err error) {
	if isPacked(s.src.Pos) {
		return s.packedPositives()
	}
	r := reader{problemLog: &s.problemLog, images: s.src.Images}
	s.photos, s.Class, err = r.photosOf(s.src.Pos, s.src.Class)
	if s.Format = r.format; err != nil {
		return err
	}
	var sizes []image.Point
	for _, p := range s.photos {
		if !p.isCrop {
			s.Photos++
		}
		s.markUsableBoxes(p)
		for _, b := range p.boxes {
			if b.usable {
				sizes = append(sizes, b.rect.Intersect(p.bounds()).Size())
			} else if b.ignored {
				s.Ignored++
			}
		}
	}
	switch {
	case len(sizes) > 0:
		s.Proposal = proposeWindow(sizes)
		window := cmp.Or(s.src.window(), s.Proposal)
		s.Data.Positives.Width, s.Data.Positives.Height = window.X, window.Y
	case s.Refused():
	case len(s.Problems) > 0:
		return fmt.Errorf("%s has no box to learn from: %s", s.src.Pos, s.warnings()[0])
	case s.Ignored > 0:
		return fmt.Errorf("%s has no box to learn from: all %d are marked as crowd or difficult", s.src.Pos, s.Ignored)
	default:
		return fmt.Errorf("%s has no box to learn from", s.src.Pos)
	}
	if s.Photos == 0 && len(sizes) > 0 &&
		!slices.ContainsFunc(sizes, func(size image.Point) bool { return min(size.X, size.Y) < photoSide }) {
		s.warn(Doubtful, fmt.Errorf("%s: each image is taken whole, as a crop, but they are as large as photos; "+
			"if they have annotations, give those as --pos", s.src.Pos))
	}
	return nil
}

// photosOf returns the readable photos, each once, with their boxes of one class in place.
func (r *reader) photosOf(path, wanted string) (photos []*photo, class string, err error) {
	named, err := r.read(path)
	if err != nil {
		return nil, "", err
	}
	named = r.chooseSplit(path, named)
	if class, err = keepClass(named, wanted); err != nil {
		return nil, "", at(path, err)
	}
	if len(named) > 1 && r.images == "" && !slices.ContainsFunc(named, func(p *photo) bool { return p.err == nil }) {
		named[0].err = fmt.Errorf("%w, nor is any other found; if they are elsewhere, give their folder as --images",
			named[0].err)
	}
	r.readHeaders(named)
	known := map[string]*photo{}
	for _, p := range named {
		if p.err != nil {
			r.fail(MissingPhoto, at(p.place, p.err))
			continue
		}
		r.placeBoxes(p)
		if file := safefile.Canonical(p.path); known[file] != nil {
			known[file].boxes = append(known[file].boxes, p.boxes...)
		} else {
			known[file], photos = p, append(photos, p)
		}
	}
	return photos, class, nil
}

func (log *problemLog) readHeaders(photos []*photo) {
	parallel.For(runtime.GOMAXPROCS(0), len(photos), func(_, i int) {
		if p := photos[i]; p.err == nil {
			p.header, p.err = gray.LoadHeader(p.path)
		}
	})
	before := len(log.Files)
	for _, p := range photos {
		log.Files = append(log.Files, p.path)
		if p.guess != nil {
			log.warn(GuessedPath, at(p.place, p.guess))
		}
	}
	for _, warning := range gray.DepthWarnings(log.Files[before:]) {
		log.warn(Doubtful, errors.New(warning))
	}
}

func (s *Samples) readBackgrounds() error {
	switch {
	case s.src.Neg == "":
		return nil
	case safefile.Canonical(s.src.Neg) == safefile.Canonical(s.src.Pos) && s.Photos == 0:
		return fmt.Errorf("%s is given as both --pos and --neg", s.src.Neg)
	case isPacked(s.src.Neg):
		return s.packedBackgrounds()
	}
	listed, err := s.listBackgrounds()
	if err != nil {
		return err
	}
	s.readHeaders(listed)
	known := map[string]*photo{}
	for _, p := range s.photos {
		known[safefile.Canonical(p.path)] = p
	}
	for _, p := range listed {
		file := safefile.Canonical(p.path)
		switch same := known[file]; {
		case p.err != nil:
			s.listed++
			s.badBackground(p)
		case same == nil:
			p.listed, known[file], s.photos = true, p, append(s.photos, p)
			s.listed++
		case same.isCrop:
			s.warn(NotBackground,
				at(p.place, fmt.Errorf("%s is a positive, so it is left out of the backgrounds", p.path)))
		case same.listed:
			s.warn(Duplicate, at(p.place, fmt.Errorf("%s is listed again, and is used once", p.path)))
		default: // an annotated photo, whose boxes still hold
			same.listed = true
			s.listed++
		}
	}
	return nil
}

func (s *Samples) listBackgrounds() (photos []*photo, err error) {
	path := s.src.Neg
	switch {
	case infile.IsFolder(path):
		var files []string
		files, err = infile.List(path)
		photos = photosAt(files)
		if labels := s.firstUnreadLabels(files, photos); labels != "" && absolute(path) != absolute(s.src.Pos) {
			s.warn(Doubtful, fmt.Errorf("%s looks like boxes, but is not used for the backgrounds", labels))
		}
	case isFile(path) && gray.IsImage(path):
		photos = []*photo{{path: path}}
	default:
		var text string
		s.Files = append(s.Files, path)
		text, err = readText(path)
		photos = listedPhotos(path, text, finderFor(path, ""))
	}
	if err == nil && len(photos) == 0 {
		err = at(path, errors.New("it holds no images"))
	}
	return photos, err
}

func (s *Samples) badBackground(p *photo) {
	s.Problems = append(s.Problems, Problem{BadBackground, s.src.Strict, at(p.place, p.err).Error()})
}

func (s *Samples) checkBackgroundsLeft() error {
	first := slices.IndexFunc(s.Problems, func(p Problem) bool { return p.Kind == BadBackground })
	if first >= 0 && !slices.ContainsFunc(s.photos, func(p *photo) bool { return p.listed && p.err == nil }) {
		return fmt.Errorf("none of the %d backgrounds can be read; the first is %s",
			s.listed, s.Problems[first].Message)
	}
	return nil
}
