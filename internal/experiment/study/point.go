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
	// Simulated says that the ranks are virtual: a master and Ranks-1 workers in one process.
	Simulated bool `json:"simulated,omitempty"`
}

// Name is the name of the point's folder.
func (p Point) Name() string {
	size := fmt.Sprint("n", p.Ranks)
	if p.Simulated {
		size = fmt.Sprint("v", p.Ranks-1)
	}
	return fmt.Sprintf("%s_%s_c%d_%s_r%d", size, p.Policy, p.Chunk, p.Topology, p.Repeat)
}

// A name that is read from a file must not lead out of the study's folder.
var plainName = regexp.MustCompile(`^[nv][1-9]\d*_[a-z0-9-]+_c\d+_[a-z]+_r[1-9]\d*$`)

// Sweep lists the values to combine.
type Sweep struct {
	Ranks, VirtualWorkers, Chunks []int
	Policies, Topologies          []string
	Repeats                       int
	Seed                          uint64
}

// Points returns every combination once for each repeat. Each repeat is shuffled by itself, so
// that a drift in the machine's speed favours no setting, and a study cut short is still even.
func (s Sweep) Points() []Point {
	var sizes, settings, points []Point
	for _, ranks := range distinct(s.Ranks) {
		sizes = append(sizes, Point{Ranks: ranks})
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

func distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
