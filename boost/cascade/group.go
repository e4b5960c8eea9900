package cascade

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// groupEps is the share of their size by which the edges of similar boxes may differ.
const groupEps = 0.2

// Group joins similar hits as OpenCV's groupRectangles does, and keeps the groups that have more
// hits than neighbors and lie in no stronger group. With neighbors under 1 it returns a copy of the hits.
func Group(hits []Detection, neighbors int) []Detection {
	if hits = slices.Clone(hits); neighbors < 1 {
		return hits
	}
	slices.SortFunc(hits, func(p, q Detection) int {
		a, b := p.Box, q.Box
		return cmp.Or(a.Dx()-b.Dx(), a.Dy()-b.Dy(), a.Min.Y-b.Min.Y, a.Min.X-b.Min.X)
	})
	sets, totals := similarSets(hits), make([]Detection, len(hits))
	for i, hit := range hits {
		total := &totals[sets.find(i)]
		if total.Hits++; total.Hits == 1 || hit.Score > total.Score {
			total.Score = hit.Score
		}
		total.Box.Min, total.Box.Max = total.Box.Min.Add(hit.Box.Min), total.Box.Max.Add(hit.Box.Max)
	}
	groups := slices.DeleteFunc(totals, func(total Detection) bool { return total.Hits <= neighbors })
	for i, total := range groups {
		share := 1 / float32(total.Hits)
		corner := enlarged(total.Box.Min, share)
		groups[i].Box = image.Rectangle{corner, corner.Add(enlarged(total.Box.Size(), share))}
	}
	var kept []Detection
	for i, group := range groups {
		suppresses := group.suppressedBy
		if !slices.ContainsFunc(groups[:i], suppresses) && !slices.ContainsFunc(groups[i+1:], suppresses) {
			kept = append(kept, group)
		}
	}
	return kept
}

// suppressedBy reports whether a group lies in a stronger one.
func (d Detection) suppressedBy(other Detection) bool {
	if d.Hits >= 3 && other.Hits <= d.Hits {
		return false
	}
	size := other.Box.Size()
	margin := image.Pt(int(math.Round(groupEps*float64(size.X))), int(math.Round(groupEps*float64(size.Y))))
	return d.Box.In(image.Rectangle{other.Box.Min.Sub(margin), other.Box.Max.Add(margin)})
}

// similarSets takes hits in order of size, row and column. It compares whole rows first, because a
// weak cascade gives too many hits to try all pairs.
func similarSets(hits []Detection) partition {
	sets := make(partition, len(hits))
	var starts []int // of the rows, which are hits that differ only in x
	for i, hit := range hits {
		if sets[i] = i; i == 0 || hit.Box.Size() != hits[i-1].Box.Size() || hit.Box.Min.Y != hits[i-1].Box.Min.Y {
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(hits))
	for row := range len(starts) - 1 {
		for other := row; other < len(starts)-1; other++ {
			a, b := hits[starts[row]].Box, hits[starts[other]].Box
			wider := b.Dx() - a.Dx()
			if wider > a.Dx()+a.Dy() {
				break
			}
			slack := int(groupEps * float64(a.Dx()+min(a.Dy(), b.Dy())) / 2)
			if max(a.Min.Y-b.Min.Y, b.Min.Y-a.Min.Y, a.Max.Y-b.Max.Y, b.Max.Y-a.Max.Y) > slack {
				continue
			}
			first, end := starts[other], starts[other+1]
			for i := starts[row]; i < starts[row+1]; i++ {
				x := hits[i].Box.Min.X
				for first < end && hits[first].Box.Min.X < x-slack {
					first++
				}
				for j := first; j < end && hits[j].Box.Min.X+wider <= x+slack; j++ {
					sets.join(i, j)
				}
			}
		}
	}
	return sets
}

// partition holds disjoint sets, each named by its least member.
type partition []int

func (p partition) find(i int) int {
	for p[i] != i {
		p[i] = p[p[i]]
		i = p[i]
	}
	return i
}

func (p partition) join(i, j int) {
	i, j = p.find(i), p.find(j)
	p[max(i, j)] = min(i, j)
}
