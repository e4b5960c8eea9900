package study

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
)

// Point is one run of a study.
type Point struct {
	Ranks    int    `json:"ranks"`
	Policy   string `json:"policy"`
	Chunk    int    `json:"chunk"`
	Topology string `json:"topology"`
	Repeat   int    `json:"repeat"`
	// Threads is zero if the study's shared flags say how many a rank has.
	Threads int `json:"threads,omitempty"`
	// RanksPerNode is the most ranks on a node, or zero if that is left to the launcher.
	RanksPerNode int `json:"ranks_per_node,omitempty"`
	// Simulated says that the ranks are virtual: a master and Ranks-1 workers in one process.
	Simulated bool `json:"simulated,omitempty"`
}

// Name is the name of the point's folder.
func (p Point) Name() string {
	size := fmt.Sprint("n", p.Ranks)
	if p.Simulated {
		size = fmt.Sprint("v", p.Ranks-1)
	}
	if p.Threads != 0 {
		size += fmt.Sprint("_t", p.Threads)
	}
	if p.RanksPerNode != 0 {
		size += fmt.Sprint("_p", p.RanksPerNode)
	}
	return fmt.Sprintf("%s_%s_c%d_%s_r%d", size, p.Policy, p.Chunk, p.Topology, p.Repeat)
}

// A name that is read from a file must not lead out of the study's folder.
var plainName = regexp.MustCompile(`^[nv][1-9]\d*(_t\d+)?(_p\d+)?_[a-z0-9-]+_c\d+_[a-z]+_r[1-9]\d*$`)

// Sweep lists the values to combine.
type Sweep struct {
	Ranks, VirtualWorkers, Chunks []int
	// Either of these may be empty.
	Threads, RanksPerNode []int
	Policies, Topologies  []string
	Repeats               int
	Seed                  uint64
}

// Points returns every combination once for each repeat. Each repeat is shuffled by itself, so
// that a drift in the machine's speed favours no setting, and a study cut short is still even.
func (s Sweep) Points() []Point {
	var sizes, settings, points []Point
	for _, ranks := range distinct(s.Ranks) {
		sizes = append(sizes, s.layouts(ranks)...)
	}
	for _, workers := range distinct(s.VirtualWorkers) {
		sizes = append(sizes, Point{Ranks: workers + 1, Simulated: true})
	}
	for _, p := range sizes {
		for _, p.Policy = range distinct(s.Policies) {
			for _, p.Chunk = range distinct(s.Chunks) {
				for _, p.Topology = range distinct(s.Topologies) {
					settings = append(settings, p)
				}
			}
		}
	}
	random := rand.New(rand.NewPCG(s.Seed, 0))
	for repeat := range s.Repeats {
		for _, i := range random.Perm(len(settings)) {
			settings[i].Repeat = repeat + 1
			points = append(points, settings[i])
		}
	}
	return points
}

// layouts combines the threads with the ranks a node. Values that mean the same for so few ranks give one point.
func (s Sweep) layouts(ranks int) (points []Point) {
	for _, threads := range distinctOrZero(s.Threads) {
		if threads == 1 { // The shared flags say so, which lets a study gain this axis and keep its runs.
			threads = 0
		}
		for _, perNode := range distinctOrZero(s.RanksPerNode) {
			points = append(points, Point{Ranks: ranks, Threads: threads, RanksPerNode: min(perNode, ranks)})
		}
	}
	return slices.Compact(points)
}

func distinctOrZero(values []int) []int {
	if len(values) == 0 {
		return []int{0}
	}
	return distinct(values)
}

func distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
