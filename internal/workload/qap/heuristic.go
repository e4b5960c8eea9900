package qap

import (
	"math/rand/v2"
	"slices"
)

// localSearch finds a first incumbent by iterated local search: it descends by swaps, perturbs the best so far
// and descends again. Its effort is counted, not timed, so every machine finds the same one.
func localSearch(p *Problem) incumbent {
	const descentsEach, mostProducts = 20, 200_000_000
	random := rand.NewPCG(1, 1)
	pick := func() int { return int(random.Uint64() % uint64(p.Size)) }
	current := make([]uint8, p.Size)
	for i := range current {
		current[i] = uint8(i)
	}
	best := incumbent{Cost: p.Cost(current), Locations: slices.Clone(current)}
	for descents, products := 0, 0; descents < descentsEach*p.Size && products < mostProducts; descents++ {
		products += 2 * p.Size * descend(p, current)
		if cost := p.Cost(current); cost <= best.Cost {
			best.Cost = cost
			copy(best.Locations, current)
		}
		copy(current, best.Locations)
		for range 2 + pick()/2 {
			i, k := pick(), pick()
			current[i], current[k] = current[k], current[i]
		}
	}
	return best
}

// descend swaps two facilities' locations while that helps, and returns the number of swaps tried.
func descend(p *Problem, at []uint8) (tried int) {
	const mostSweeps = 100
	for sweep, improved := 0, true; improved && sweep < mostSweeps; sweep++ {
		improved = false
		for i := range at {
			for k := range i {
				if tried++; swapChange(p, at, i, k) < 0 {
					at[i], at[k], improved = at[k], at[i], true
				}
			}
		}
	}
	return tried
}

// swapChange is what the cost gains if facilities i and k swap locations.
func swapChange(p *Problem, at []uint8, i, k int) int64 {
	a, b, x, y := p.A, p.B, at[i], at[k]
	change := (a[i][i]-a[k][k])*(b[y][y]-b[x][x]) + (a[i][k]-a[k][i])*(b[y][x]-b[x][y])
	for other, z := range at {
		if other != i && other != k {
			change += (a[i][other]-a[k][other])*(b[y][z]-b[x][z]) + (a[other][i]-a[other][k])*(b[z][y]-b[z][x])
		}
	}
	return change
}
