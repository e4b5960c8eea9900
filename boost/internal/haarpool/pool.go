// Package haarpool lists the Haar features of a window, and evaluates them.
package haarpool

import (
	"fmt"
	"slices"
	"sort"

	"github.com/gridboost/gridboost/boost/haar"
)

// shape is a grid of equal cells. Its footprint has weight -1, and the marked cells add to that.
type shape struct {
	columns, rows int
	marked        []haar.Rect // in cells
	tilted        bool
}

var (
	edgeAcross = shape{2, 1, []haar.Rect{{1, 0, 1, 1, 2}}, false}
	edgeDown   = shape{1, 2, []haar.Rect{{0, 1, 1, 1, 2}}, false}
	lineAcross = shape{3, 1, []haar.Rect{{1, 0, 1, 1, 2}}, false}
	lineDown   = shape{1, 3, []haar.Rect{{0, 1, 1, 1, 2}}, false}
	checker    = shape{2, 2, []haar.Rect{{0, 0, 1, 1, 2}, {1, 1, 1, 1, 2}}, false}

	basic = []shape{edgeAcross, edgeDown, lineAcross, lineDown, checker}
	core  = slices.Concat(basic, []shape{
		{4, 1, []haar.Rect{{1, 0, 2, 1, 2}}, false}, {1, 4, []haar.Rect{{0, 1, 1, 2, 2}}, false}, // wide lines
		{3, 3, []haar.Rect{{1, 1, 1, 1, 9}}, false}, // centre and surround
	})
	all = slices.Concat(core, []shape{
		{2, 1, []haar.Rect{{0, 0, 1, 1, 2}}, true}, {1, 2, []haar.Rect{{0, 0, 1, 1, 2}}, true},
		{3, 1, []haar.Rect{{1, 0, 1, 1, 3}}, true}, {1, 3, []haar.Rect{{0, 1, 1, 1, 3}}, true},
		{4, 1, []haar.Rect{{1, 0, 2, 1, 2}}, true}, {1, 4, []haar.Rect{{0, 1, 1, 2, 2}}, true},
	})
)

var sets = map[string][]shape{
	"paper": {edgeAcross, edgeDown, lineAcross, checker}, "basic": basic, "core": core, "all": all,
}

// Pool is a named set of shapes at every size and position in a window. Features are numbered by
// shape, then cell width, cell height, y and x.
type Pool struct {
	width, height int
	runs          []run
	size          int
}

// run is the features that differ in position only.
type run struct {
	first, across         int
	shape                 *shape
	cellWidth, cellHeight int
}

// NewPool enumerates the set called paper, basic, core or all.
func NewPool(set string, width, height int) (*Pool, error) {
	shapes, known := sets[set]
	if !known {
		return nil, fmt.Errorf("unknown set of Haar features %q", set)
	}
	if err := haar.CheckWindow(width, height, haar.None); err != nil {
		return nil, err
	}
	p := &Pool{width: width, height: height}
	for i, s := range shapes {
		for w := 1; w*s.columns <= width; w++ {
			for h := 1; h*s.rows <= height; h++ {
				across, down := width-w*s.columns+1, height-h*s.rows+1
				if s.tilted {
					if across, down = across-h*s.rows, down-w*s.columns; across < 1 || down < 1 {
						break
					}
				}
				p.runs = append(p.runs, run{p.size, across, &shapes[i], w, h})
				p.size += across * down
			}
		}
	}
	if p.size == 0 {
		return nil, fmt.Errorf("no feature fits into a window of %dx%d", width, height)
	}
	return p, nil
}

// Len is the number of features.
func (p *Pool) Len() int { return p.size }

func (p *Pool) runOf(i int) *run {
	return &p.runs[sort.Search(len(p.runs), func(k int) bool { return p.runs[k].first > i })-1]
}

// Tilted reports whether the rectangles of feature i are tilted.
func (p *Pool) Tilted(i int) bool { return p.runOf(i).shape.tilted }

// Append appends the rectangles of feature i to f.
func (p *Pool) Append(f haar.Feature, i int) haar.Feature { return p.runOf(i).append(f, i) }

func (r *run) append(f haar.Feature, i int) haar.Feature {
	x, y, w, h := (i-r.first)%r.across, (i-r.first)/r.across, r.cellWidth, r.cellHeight
	if r.shape.tilted {
		x += h * r.shape.rows
	}
	f = append(f, haar.Rect{x, y, w * r.shape.columns, h * r.shape.rows, -1})
	for _, m := range r.shape.marked {
		dx, dy := m[0]*w, m[1]*h
		if r.shape.tilted {
			dx, dy = dx-dy, dx+dy
		}
		f = append(f, haar.Rect{x + dx, y + dy, m[2] * w, m[3] * h, m[4]})
	}
	return f
}
