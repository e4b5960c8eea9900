package haar

import (
	"fmt"
	"sort"
)

// shape is a grid of equal cells. Its footprint has weight -1, and the marked cells add to that.
type shape struct {
	columns, rows int
	marked        []Rect // in cells
}

var (
	edgeAcross = shape{2, 1, []Rect{{1, 0, 1, 1, 2}}}
	edgeDown   = shape{1, 2, []Rect{{0, 1, 1, 1, 2}}}
	lineAcross = shape{3, 1, []Rect{{1, 0, 1, 1, 2}}}
	lineDown   = shape{1, 3, []Rect{{0, 1, 1, 1, 2}}}
	checker    = shape{2, 2, []Rect{{0, 0, 1, 1, 2}, {1, 1, 1, 1, 2}}}
)

var sets = map[string][]shape{
	"paper": {edgeAcross, edgeDown, lineAcross, checker},
	"basic": {edgeAcross, edgeDown, lineAcross, lineDown, checker},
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

// NewPool enumerates the set called paper or basic.
func NewPool(set string, width, height int) (*Pool, error) {
	shapes, known := sets[set]
	if !known {
		return nil, fmt.Errorf("unknown feature set %q: choose paper or basic", set)
	}
	if err := CheckWindow(width, height, None); err != nil {
		return nil, err
	}
	p := &Pool{width: width, height: height}
	for i, s := range shapes {
		for w := 1; w*s.columns <= width; w++ {
			for h := 1; h*s.rows <= height; h++ {
				across, down := width-w*s.columns+1, height-h*s.rows+1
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

// Append appends the rectangles of feature i to f.
func (p *Pool) Append(f Feature, i int) Feature {
	r := &p.runs[sort.Search(len(p.runs), func(k int) bool { return p.runs[k].first > i })-1]
	x, y, w, h := (i-r.first)%r.across, (i-r.first)/r.across, r.cellWidth, r.cellHeight
	f = append(f, Rect{x, y, w * r.shape.columns, h * r.shape.rows, -1})
	for _, m := range r.shape.marked {
		f = append(f, Rect{x + m[0]*w, y + m[1]*h, m[2] * w, m[3] * h, m[4]})
	}
	return f
}
