package cli

import "github.com/gridboost/gridboost/boost"

// uprightRects draws any image feature with upright, weighted rectangles: a tilted one pixel by
// pixel, and an LBP grid as its centre against the rest.
func uprightRects(f boost.Feature) (rects [][5]int) {
	if f.LBP != nil {
		x, y, w, h := f.LBP[0], f.LBP[1], f.LBP[2], f.LBP[3]
		return [][5]int{{x, y, 3 * w, 3 * h, -1}, {x + w, y + h, w, h, 2}}
	}
	for _, r := range f.Rects {
		if !f.Tilted {
			rects = append(rects, r)
			continue
		}
		for along := range r[2] {
			for across := range r[3] {
				rects = append(rects, [5]int{r[0] - 1 + along - across, r[1] + along + across, 1, 2, r[4]})
			}
		}
	}
	return rects
}
