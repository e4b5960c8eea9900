package cascade

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// DetectOptions are those of OpenCV's detectMultiScale. A zero stands for the default.
type DetectOptions struct {
	_ struct{} // literals must name their fields

	// Scale is the ratio between one size of box and the next; the default is 1.1.
	Scale float64
	// Neighbors is the number of hits that a detection must exceed; the default is 3. See Ungrouped.
	Neighbors int
	// MinSize and MaxSize limit the boxes. If no size lies between them, the nearest to MinSize is taken.
	MinSize, MaxSize image.Point
	// Threads defaults to GOMAXPROCS. It does not change the result, and neither does ISA.
	Threads int
	// ISA is auto, avx512, avx2, neon or go.
	ISA string
}

// Ungrouped, as Neighbors, keeps every hit. OpenCV writes it as 0.
const Ungrouped = -1

// minScale keeps the number of sizes within thousands.
const minScale = 1.001

// Check reports what is out of range.
func (o DetectOptions) Check() error {
	switch {
	case o.Scale != 0 && !(o.Scale >= minScale && o.Scale <= math.MaxFloat64):
		return fmt.Errorf("a scale of %v is out of range: it is a ratio of at least %v, such as 1.1", o.Scale, minScale)
	case o.Neighbors < Ungrouped || o.Threads < 0:
		return fmt.Errorf("%d is not a number of neighbours or threads", min(o.Neighbors, o.Threads))
	case min(o.MinSize.X, o.MinSize.Y, o.MaxSize.X, o.MaxSize.Y) < 0 || o.tooLarge(o.MinSize):
		return fmt.Errorf("no size lies between %dx%d and %dx%d", o.MinSize.X, o.MinSize.Y, o.MaxSize.X, o.MaxSize.Y)
	}
	_, err := lanes.Named(o.ISA)
	return err
}

func (o DetectOptions) tooLarge(box image.Point) bool {
	return o.MaxSize.X > 0 && box.X > o.MaxSize.X || o.MaxSize.Y > 0 && box.Y > o.MaxSize.Y
}

// Detection is a window that passed all stages, which is called a hit, or a group of them.
type Detection struct {
	Box image.Rectangle
	// Score is the sum of the last stage, or the highest in the group. OpenCV calls it the level weight.
	Score float64
	// Hits is the size of the group.
	Hits int
}

// Detect finds objects as OpenCV's detectMultiScale does. The boxes are in the picture's
// coordinates and within its bounds, the highest score first. It is safe for concurrent use.
func (c *Cascade) Detect(picture *image.Gray, options DetectOptions) ([]Detection, error) {
	hits, err := c.Hits(picture, options)
	if err != nil {
		return nil, err
	}
	found := Group(hits, cmp.Or(options.Neighbors, 3))
	for i := range found {
		found[i].Box = found[i].Box.Intersect(picture.Rect)
	}
	slices.SortStableFunc(found, func(a, b Detection) int { return cmp.Compare(b.Score, a.Score) })
	return found, nil
}

// Hits is Detect before Group, by size, row and column. Rounding may take a box a little past the picture.
func (c *Cascade) Hits(picture *image.Gray, options DetectOptions) ([]Detection, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	model, err := newSweeper(c, options.ISA)
	if err != nil {
		return nil, err
	}
	bands := c.bands(picture.Rect.Size(), options)
	detectors := make([]detector, min(len(bands), cmp.Or(options.Threads, runtime.GOMAXPROCS(0))))
	for i := range detectors {
		detectors[i] = newDetector(*model)
	}
	hits := make([][]Detection, len(bands))
	parallel.For(len(detectors), len(bands), func(thread, i int) {
		hits[i] = detectors[thread].detect(picture, bands[i])
	})
	return slices.Concat(hits...), nil
}

// detector is the working memory of one thread.
type detector struct {
	byStep  map[int]*sweeper
	resizer resizer
}

// newDetector makes a sweeper for each step from one that has not been used.
func newDetector(fine sweeper) detector {
	fine.skipping = true
	coarse := fine
	coarse.step = 2
	return detector{map[int]*sweeper{1: &fine, 2: &coarse}, newResizer(fine.isa)}
}

func (k *detector) detect(picture *image.Gray, b band) (hits []Detection) {
	s := k.byStep[b.step]
	s.scan(k.resizer.part(picture, b.size, b.part), func(block *lanes.Block) {
		for rest := block.Alive; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros32(rest)
			position := image.Pt(s.tables.Position(block, lane)).Add(b.part.Min)
			corner := enlarged(position, b.factor).Add(picture.Rect.Min)
			hit := Detection{Box: image.Rectangle{corner, corner.Add(b.box)}, Hits: 1}
			if len(s.stages) > 0 {
				hit.Score = s.tables.Sum(&s.stages[len(s.stages)-1], block, lane)
			}
			hits = append(hits, hit)
		}
	})
	return hits
}
