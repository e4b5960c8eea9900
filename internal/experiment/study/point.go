package study

import (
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
}

// Name is the name of the point's folder.
func (p Point) Name() string {
	return fmt.Sprintf("n%d_%s_c%d_%s_r%d", p.Ranks, p.Policy, p.Chunk, p.Topology, p.Repeat)
}

// A name that is read from a file must not lead out of the study's folder.
var plainName = regexp.MustCompile(`^n[1-9]\d*_[a-z0-9-]+_c\d+_[a-z]+_r[1-9]\d*$`)

// Sweep lists the values to combine.
type Sweep struct {
	Ranks, Chunks        []int
	Policies, Topologies []string
	Repeats              int
	Seed                 uint64
}

// Points returns every combination once for each repeat. Each repeat is shuffled by itself, so
// that a drift in the machine's speed favours no setting, and a study cut short is still even.
func (s Sweep) Points() []Point {
	var settings, points []Point
	for _, ranks := range slices.Compact(slices.Sorted(slices.Values(s.Ranks))) {
		for _, policy := range slices.Compact(slices.Sorted(slices.Values(s.Policies))) {
			for _, chunk := range slices.Compact(slices.Sorted(slices.Values(s.Chunks))) {
				for _, topology := range slices.Compact(slices.Sorted(slices.Values(s.Topologies))) {
					settings = append(settings, Point{Ranks: ranks, Policy: policy, Chunk: chunk, Topology: topology})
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
