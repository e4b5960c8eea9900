package channels

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"runtime"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/aggregate"
	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// DetectOptions change what Detect looks for. A zero stands for the default.
type DetectOptions struct {
	_ struct{} // literals must name their fields

	// Scale is the ratio between one size of box and the next; the default gives eight sizes an octave.
	Scale float64
	// MinSize and MaxSize replace the detector's own range, as the width and height of a box. A side of zero
	// is no limit. No box is sought under a quarter of the window's size.
	MinSize, MaxSize image.Point
	// Threads defaults to GOMAXPROCS. It does not change the result, and neither does ISA.
	Threads int
	// ISA is auto, avx512, avx2, neon or go.
	ISA string
}

// Detection is a box that no better one has suppressed.
type Detection struct {
	Box image.Rectangle
	// Score is higher for a surer box. Compare it with Detector.MinScore.
	Score float64
}

// MaxDetections is the most that Detect finds in one photo.
const MaxDetections = 2000

// Detect finds objects, down to low scores. The boxes are in the photo's coordinates and within its bounds, the highest
// score first. A photo that is smaller than the window has none. It is safe for concurrent use.
func (d *Detector) Detect(photo image.Image, options DetectOptions) ([]Detection, error) {
	const minScale = 1.001 // This keeps the number of sizes within thousands.
	isa, err := lanes.Named(options.ISA)
	if err = cmp.Or(err, d.Check()); err != nil {
		return nil, err
	}
	scale := cmp.Or(options.Scale, defaultScale)
	if !(scale >= minScale) {
		return nil, fmt.Errorf("a scale of %v is out of range: it is a ratio of at least %v, such as 1.1",
			scale, minScale)
	}
	bounds := photo.Bounds()
	steps := d.within(options.MinSize, options.MaxSize).steps(bounds.Size(), scale)
	if len(steps) == 0 {
		return nil, nil
	}
	planes := aggregate.NewPhoto(isa, aggregate.Pack(photo), bounds.Size(), steps[len(steps)-1]*float64(d.Cell))
	tiles := d.tiles(bounds.Size(), steps)
	scanners := newScanners(isa, d.Cell, min(len(tiles), cmp.Or(options.Threads, runtime.GOMAXPROCS(0))))
	hits := make([][]hit, len(scanners))
	parallel.For(len(scanners), len(tiles), func(thread, i int) {
		hits[thread] = scanners[thread].scan(hits[thread], d, planes, tiles[i])
	})
	var found []Detection
	for _, h := range d.detections(best(slices.Concat(hits...))) {
		b := d.boxAt(h.placement).rounded().Add(bounds.Min).Intersect(bounds)
		found = append(found, Detection{b, float64(h.Score) / scoreUnit})
	}
	return found, nil
}

// detections takes sorted hits.
func (d *Detector) detections(hits []hit) []hit {
	kept := d.suppress(hits, MaxDetections)
	for i, h := range kept {
		kept[i] = d.refine(h, hits, d.floor())
	}
	return kept
}

// within replaces the range of sizes. Where only one end is given, the other gives way if they would cross.
func (g Geometry) within(least, most image.Point) Geometry {
	size := func(side, axis int) float64 { return float64(side) * g.size() / float64(g.Window[axis]) }
	if least != (image.Point{}) {
		if g.MinSize = max(size(least.X, 0), size(least.Y, 1), g.size()/maxEnlargement); g.MinSize > g.MaxSize {
			g.MaxSize = 0
		}
	}
	if most != (image.Point{}) {
		g.MaxSize = min(size(cmp.Or(most.X, math.MaxInt32), 0), size(cmp.Or(most.Y, math.MaxInt32), 1))
		if least == (image.Point{}) && g.MinSize > g.MaxSize {
			g.MinSize = g.size() / maxEnlargement
		}
	}
	return g
}
