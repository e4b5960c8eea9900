package channels

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
)

// Settings decide what is learnt. A zero stands for the default, which for the geometry and the copies is chosen from
// the training boxes.
type Settings struct {
	_ struct{} // literals must name their fields

	// These are as in Geometry. Context is nil for the default.
	Window           image.Point
	Cell             int
	Context          *int
	MinSize, MaxSize float64
	Overlap          float64
	// Copies is the number of positives that each box gives, each a little shifted and scaled.
	Copies int
	// Mirror flips every other copy.
	Mirror bool
	// Trees is the size of the detector; the default is 512.
	Trees int
	// Negatives is the most that each pass adds; the default is 5000.
	Negatives int
	// Seed varies the copies, the first negatives, the photos that are kept aside and each tree's features.
	Seed uint64
}

const (
	// MinBoxes is the fewest that a detector is trained on.
	MinBoxes = 5
	// A box with a side under minBoxSide is left out, and the median box must have a size of minBoxSize.
	minBoxSide, minBoxSize = 4, 8
	// maxPositives is reached by leaving boxes out, if there are more.
	maxPositives = 50_000
	maxNegatives = 1 << 20
	// Two boxes of one area whose ratios of width to height differ by more than this cannot have an IoU of a half.
	maxAspectRatio = 2.25
)

// Check reports what is out of range, as far as that shows without the data.
func (s Settings) Check() error {
	switch {
	case s.Trees < 0 || s.Trees > maxTrees:
		return fmt.Errorf("%d trees are out of range: the limit is %d", s.Trees, maxTrees)
	case s.Negatives < 0 || s.Negatives > maxNegatives:
		return fmt.Errorf("%d negatives are out of range: the limit is %d", s.Negatives, maxNegatives)
	case s.Copies < 0 || s.Copies > maxPositives/MinBoxes:
		return fmt.Errorf("%d copies are out of range: the limit is %d", s.Copies, maxPositives/MinBoxes)
	}
	const usual = 32
	g := Geometry{Window: [2]int{usual, usual}, Cell: 2, MinSize: maxSide, Overlap: 1}
	if s.MinSize != 0 && s.Window == (image.Point{}) {
		g.Window = [2]int{2 * minSide, 2 * minSide}
	}
	if s.MinSize == 0 && s.MaxSize > 0 {
		s.MaxSize = 0
	}
	return s.override(g).check()
}

func (s Settings) override(g Geometry) Geometry {
	if s.Window != (image.Point{}) {
		g.Window = [2]int{s.Window.X, s.Window.Y}
	}
	if s.Context != nil {
		g.Context = *s.Context
	}
	g.Cell, g.Overlap = cmp.Or(s.Cell, g.Cell), cmp.Or(s.Overlap, g.Overlap)
	g.MinSize, g.MaxSize = cmp.Or(s.MinSize, g.MinSize), cmp.Or(s.MaxSize, g.MaxSize)
	return g
}

// recipe is the settings with all that was chosen. Its JSON is hashed into a checkpoint's identity.
type recipe struct {
	Geometry  Geometry `json:"geometry"`
	Copies    int      `json:"copies"`
	Mirror    bool     `json:"mirror"`
	Trees     int      `json:"trees"`
	Negatives int      `json:"negatives"`
	Seed      uint64   `json:"seed"`
}

// quantile sorts the values.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(math.Round(share*float64(len(values)-1)))]
}

func isUsable(r image.Rectangle) bool { return min(r.Dx(), r.Dy()) >= minBoxSide }

// choose takes the window's shape from the boxes, its size from the small ones, and the range of sizes from all.
// It also returns how many boxes have a shape that the window cannot find.
func (s Settings) choose(photos []photo) (r recipe, misshapen int, err error) {
	var sizes, aspects, overlaps []float64
	given, crops := 0, 0
	for _, p := range photos {
		given += len(p.Objects)
		for i, object := range p.Objects {
			if !isUsable(object) {
				continue
			}
			sizes = append(sizes, math.Sqrt(boxOf(object).area()))
			aspects = append(aspects, float64(object.Dx())/float64(object.Dy()))
			if overlaps = append(overlaps, mostOverlap(p.Objects, i)); p.IsCrop {
				crops++
			}
		}
	}
	switch {
	case len(sizes) < MinBoxes && given >= MinBoxes:
		return r, 0, fmt.Errorf("the boxes are too small: only %d of %d have %d pixels a side",
			len(sizes), given, minBoxSide)
	case len(sizes) < MinBoxes:
		return r, 0, fmt.Errorf("too few boxes to learn from: there are %d, and a detector needs at least %d",
			given, MinBoxes)
	case quantile(sizes, 0.5) < minBoxSize:
		return r, 0, fmt.Errorf("the boxes are too small: half of them have under %d pixels; enlarge the photos",
			minBoxSize*minBoxSize)
	}
	g := s.geometry(sizes, quantile(aspects, 0.5), quantile(overlaps, 0.95), crops)
	for _, aspect := range aspects {
		if ratio := aspect * float64(g.Window[1]) / float64(g.Window[0]); max(ratio, 1/ratio) > maxAspectRatio {
			misshapen++
		}
	}
	if 3*misshapen > len(aspects) {
		return r, 0, fmt.Errorf("the boxes are too varied in shape: a window of %dx%d cannot find %d of the %d, whose "+
			"width over height is from %.2g to %.2g; train a detector for each shape",
			g.Window[0], g.Window[1], misshapen, len(aspects), aspects[0], aspects[len(aspects)-1])
	}
	if err := g.check(); err != nil {
		return r, 0, err
	}
	// A box cannot match one of under half or over twice its area.
	least, most := sizes[0], sizes[len(sizes)-1]
	if crops == 0 && (g.MinSize > most*math.Sqrt2 || g.MaxSize > 0 && g.MaxSize*math.Sqrt2 < least) {
		return r, 0, fmt.Errorf("no box is near the range of sizes that is asked for: theirs are from %.0f to %.0f",
			least, most)
	}
	givesNegatives := func(p photo) bool { return p.HasNegatives && len(g.steps(p.Size, defaultScale)) > 0 }
	if !slices.ContainsFunc(photos, givesNegatives) {
		return r, 0, errors.New("no photo gives negatives: add pictures without the object, larger than the window")
	}
	const wanted, mostCopies = 4000, 64
	copies := cmp.Or(s.Copies, max(2, min(wanted/len(sizes), mostCopies)))
	return recipe{g, copies, s.Mirror, cmp.Or(s.Trees, 512), cmp.Or(s.Negatives, 5000), s.Seed}, misshapen, nil
}

func mostOverlap(objects []image.Rectangle, i int) (most float64) {
	for k, other := range objects {
		if k != i && isUsable(other) && other.Overlaps(objects[i]) {
			most = max(most, boxOf(other).overlap(boxOf(objects[i])))
		}
	}
	return most
}

func (s Settings) geometry(sizes []float64, aspect, overlap float64, crops int) Geometry {
	const leastWindow, mostWindow, narrowest, smallArea = 16, 44, 8, 30 * 30
	size := max(leastWindow, min(quantile(sizes, 0.05), mostWindow))
	side := func(ratio float64) int { return max(narrowest, min(int(math.Round(size*math.Sqrt(ratio))), maxSide)) }
	g := s.override(Geometry{Window: [2]int{side(aspect), side(1 / aspect)}})
	if g.Cell, g.Context = 4, 2; g.Window[0]*g.Window[1] <= smallArea {
		g.Cell = 2
	}
	hundredths := func(x float64) float64 { return math.Round(100*x) / 100 }
	// Objects that touch need a milder suppression than lone ones.
	g.Overlap = hundredths(max(0.4, min(overlap+0.1, 0.7)))
	// New boxes may lie beyond the few that were seen, and large sizes cost little to search.
	g.MinSize = hundredths(max(0.8*quantile(sizes, 0.005), float64(g.size()/maxEnlargement)+0.01))
	g.MaxSize = hundredths(max(1.5*quantile(sizes, 0.995), g.MinSize, 2*s.MinSize))
	if crops > 0 {
		// A crop tells neither what is around an object nor how large it appears.
		// Its edge cells would show the trees that it is a crop.
		g.Context, g.MinSize, g.MaxSize = -1, hundredths(g.size()), 0
	}
	if s.MaxSize > 0 && s.MaxSize < g.MinSize {
		g.MinSize = max(s.MaxSize/2, g.size()/maxEnlargement)
	}
	return s.override(g)
}
