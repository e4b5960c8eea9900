package protocol

import (
	"cmp"
	"math"
	"slices"
)

// fanOut is the most children that a master has within a site. A level adds two latencies to a round,
// and a child adds four messages to its master's part of it.
const fanOut = 8

// Beyond mostSites, sites are nested too. So many are more likely the racks of one cluster, told apart by their names.
const mostSites = 32

// levels is the router of the auto topology.
type levels struct{ router }

func newLevels(e *Endpoint) router {
	if !e.Nested && e.Ranks > fanOut+1 {
		return levels{newStar(e)}
	}
	return levels{tree{e}}
}

func (levels) sharesBounds() bool { return true }

func (levels) schedulerOf(m *master) scheduler {
	if m.Nested {
		return nested{tuned{byPolicy{m}}}
	}
	return tuned{byPolicy{m}}
}

// inLevels gives each site, and within it each host, one rank through which all its messages go.
// The policies other than auto describe a single master, and get one.
func inLevels(config Config, ranks []Rank) []int {
	parents := make([]int, len(ranks))
	if config.Flat || config.Retire || !config.autoPolicy() {
		return parents
	}
	var workers []int
	for rank := 1; rank < len(ranks); rank++ {
		if !ranks[rank].Absent {
			workers = append(workers, rank)
		}
	}
	slices.SortStableFunc(workers, func(a, b int) int {
		return cmp.Or(cmp.Compare(ranks[a].Site, ranks[b].Site), cmp.Compare(ranks[a].Host, ranks[b].Host))
	})
	var attach func(master int, members []int)
	attach = func(master int, members []int) {
		for _, group := range divide(ranks, master, members) {
			parents[group[0]] = master
			attach(group[0], group[1:])
		}
	}
	attach(0, workers)
	return parents
}

// divide cuts sorted members into the subtrees of their master.
func divide(ranks []Rank, master int, members []int) (groups [][]int) {
	most, units := fanOut, runs(members, func(a, b int) bool { return ranks[a].Host == ranks[b].Host })
	if slices.ContainsFunc(members, func(rank int) bool { return ranks[rank].Site != ranks[master].Site }) {
		most, units = mostSites, runs(members, func(a, b int) bool { return ranks[a].Site == ranks[b].Site })
	} else if len(units) == 1 || len(members) <= fanOut {
		units = slices.Collect(slices.Chunk(members, 1))
	}
	if len(units) <= most {
		return units
	}
	count := evenFanOut(len(units))
	for i := range count {
		groups = append(groups, slices.Concat(units[i*len(units)/count:(i+1)*len(units)/count]...))
	}
	return groups
}

// evenFanOut is the least number of children for each master that needs no more levels than fanOut does.
func evenFanOut(units int) int {
	capacity := func(children int, levels float64) float64 {
		k := float64(children)
		return k * (math.Pow(k, levels) - 1) / (k - 1)
	}
	levels, children := 1.0, 2
	for capacity(fanOut, levels) < float64(units) {
		levels++
	}
	for capacity(children, levels) < float64(units) {
		children++
	}
	return children
}

// runs cuts a list wherever two neighbours differ.
func runs(list []int, same func(a, b int) bool) (parts [][]int) {
	for first, end := 0, 1; end <= len(list); end++ {
		if end == len(list) || !same(list[first], list[end]) {
			parts, first = append(parts, list[first:end]), end
		}
	}
	return parts
}
