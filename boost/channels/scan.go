package channels

import (
	"image"
	"math"

	"github.com/gridboost/gridboost/boost/internal/aggregate"
	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/boost/internal/portable"
)

const (
	// A tile has up to this many windows, which bounds a thread's memory whatever the photo's size.
	tileWidth, tileHeight = 256, 128
	perOctave             = 8
)

// defaultScale is the ratio between one size of box and the next.
var defaultScale = portable.Exp(math.Ln2 / perOctave)

// steps lists the widths of the window's pixels at which a photo is searched. None makes the box larger than the photo.
func (g Geometry) steps(photo image.Point, scale float64) (steps []float64) {
	if photo.X < g.Window[0] || photo.Y < g.Window[1] {
		return nil
	}
	const rounding = 1 + 1e-9
	most := min(float64(photo.X)/float64(g.Window[0]), float64(photo.Y)/float64(g.Window[1]))
	if g.MaxSize > 0 {
		most = min(most, g.MaxSize/g.size())
	}
	for step := g.MinSize / g.size(); step <= most*rounding; step *= scale {
		steps = append(steps, step)
	}
	return steps
}

// tile is some windows at one step, by their first cells. That of window (0, 0) has its box in the photo's corner.
type tile struct {
	step    float64
	windows image.Rectangle
}

// tiles lets a box pass the photo's edges by up to a cell.
func (g Geometry) tiles(photo image.Point, steps []float64) (tiles []tile) {
	for _, step := range steps {
		end := func(length, window int) int { return int((float64(length)/step-float64(window))/float64(g.Cell)) + 2 }
		all := image.Rect(-1, -1, end(photo.X, g.Window[0]), end(photo.Y, g.Window[1]))
		for y := all.Min.Y; y < all.Max.Y; y += tileHeight {
			for x := all.Min.X; x < all.Max.X; x += tileWidth {
				tiles = append(tiles, tile{step, image.Rect(x, y, x+tileWidth, y+tileHeight).Intersect(all)})
			}
		}
	}
	return tiles
}

// regionAt is the window's cells, when its centre is at x, y.
func (g Geometry) regionAt(x, y, step float64) aggregate.Region {
	cells := g.cells()
	half := func(cells int) float64 { return float64(float64(cells*g.Cell) * step / 2) }
	return aggregate.Region{X: x - half(cells.X), Y: y - half(cells.Y), Step: step, Cells: image.Rectangle{Max: cells}}
}

// scanner is the working memory of one thread.
type scanner struct {
	isa    lanes.ISA
	grid   *aggregate.Grid
	trees  []lanes.Tree
	scores [tileWidth]int16
}

func newScanners(isa lanes.ISA, cell, threads int) []scanner {
	scanners := make([]scanner, max(threads, 1))
	for i := range scanners {
		scanners[i] = scanner{isa: isa, grid: aggregate.NewGrid(isa, cell)}
	}
	return scanners
}

func (d *Detector) floor() int16 { return int16(math.Round(d.Floor * scoreUnit)) }

// scan adds a tile's hits. It drops the worst once there are too many.
func (s *scanner) scan(hits []hit, d *Detector, photo *aggregate.Photo, t tile) []hit {
	cells, windows := d.cells(), t.windows.Size()
	x0, y0 := float64(float64(d.Window[0])*t.step/2), float64(float64(d.Window[1])*t.step/2)
	region := d.regionAt(x0, y0, t.step)
	region.Cells = image.Rectangle{t.windows.Min, t.windows.Max.Add(cells).Sub(image.Pt(1, 1))}
	s.grid.Compute(photo, region)

	s.trees = s.trees[:0]
	for _, tree := range d.Trees {
		laidOut := lanes.Tree{Leaves: tree.Leaves}
		for node, feature := range tree.Features {
			laidOut.Offsets[node] = int32(s.grid.Offset(feature, cells))
			laidOut.Thresholds[node] = int16(tree.Thresholds[node])
		}
		s.trees = append(s.trees, laidOut)
	}
	reach, scores := s.grid.Offset(d.Features()-1, cells)+1, s.scores[:(windows.X+lanes.Row-1)/lanes.Row*lanes.Row]
	centre := func(first float64, cell int) float32 { return float32(first + float64(float64(cell*d.Cell)*t.step)) }
	for y := range windows.Y {
		s.isa.SoftCascade(scores, s.grid.Values[y*s.grid.Stride:], reach, s.trees, d.floor())
		for x, score := range scores[:windows.X] {
			if score != lanes.Rejected {
				at := t.windows.Min.Add(image.Pt(x, y))
				hits = append(hits, hit{placement{centre(x0, at.X), centre(y0, at.Y), float32(t.step)}, score})
			}
		}
	}
	if len(hits) > 4*maxHits {
		return best(hits)
	}
	return hits
}
