package kernel

import "github.com/gridboost/gridboost/boost/internal/kernel/simd"

// resolution decides from measured times when to code with more bins. A further plane doubles the time for bounds, and
// leaves about a fifth of the survivors. By the ski-rental rule, it is due once it would have saved what coding costs.
type resolution struct {
	codingSeconds float64
	codedFeatures int
	// saving is what a further plane would have saved of late, and regret since it began to pay. Both are seconds.
	saving, regret float64
}

func (r *resolution) coded(features int, seconds float64) {
	r.codedFeatures, r.codingSeconds = r.codedFeatures+features, r.codingSeconds+seconds
}

// codingTime is the seconds for one feature.
func (r *resolution) codingTime() float64 {
	return max(1e-9, r.codingSeconds/float64(max(r.codedFeatures, 1)))
}

func (r *resolution) restart() { r.saving, r.regret = 0, 0 }

func (r *resolution) finerPays() bool { return r.saving > 0 }

// morePlanes records a round on so many features, and returns how many planes to add now.
func (r *resolution) morePlanes(features int, spent roundCost) int {
	const left, memory = 0.2, 0.9
	saving := (1-left)*spent.refining - spent.bounding
	r.saving, r.regret = memory*r.saving+saving, max(0, r.regret+saving)
	switch {
	case r.regret < r.codingTime()*float64(features):
		return 0
	case (1-left)*left*r.saving*(1-memory) > spent.bounding || 3*spent.survivors > features:
		return 2
	}
	return 1
}

// finestFor is the coded form with the most bins that suits the examples, and in which so many features fit.
func (s *Searcher) finestFor(features int) form {
	const leastPerBin = 32
	examples, f := s.source.Examples(), form(simd.MaxPlanes)
	for f > coarsest && (examples < leastPerBin*f.planes().Bins() || f.bytesFor(examples, features) > s.opts.Memory) {
		f--
	}
	return f
}
