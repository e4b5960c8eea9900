package protocol

import (
	"math"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// Nested masters do not deal kept items on request. A worker that is held up for a moment would then get
// too few, and another too many, for all later rounds. They deal a sample by which each worker's speed is
// measured, and then split the rest by those speeds.

const (
	// The sample is this part of the items. It is left out if that is less than two grains for each worker,
	// as so short a time says little, and so few items hardly lengthen a round.
	samplePart = 8
	// A worker times its sample in up to this many pieces, whose median one interruption cannot spoil.
	samplePieces = 5
	// A worker's speed within this share of the median counts as equal to it, as later rounds measure it better.
	// The margin is less for the mean of many workers. It is doubled above the median, as one worker with too
	// many items holds up all the others, while one with too few hardly matters.
	speedMargin = 0.4
	// One piece that was timed wrongly must not draw all the items, so no speed counts more than this times the median.
	fastest = 4
)

// sampleSize is how many of a round's items the root deals first.
func (m *master) sampleSize() int {
	least := 2 * max(1, m.plan.Grain) * (m.Subtree.Workers - 1)
	if !m.scheduler.splits() || m.plan.Items < samplePart*least {
		return 0
	}
	return max(m.plan.Items/samplePart, 2*least)
}

// split deals all the items at once, so that the children take about equally long for their holdings and overheads.
// Children beyond the useful number of workers are left out.
func (m *master) split(kind chunkKind, items sched.Spans) {
	left, total := items.Len(), items.Len()
	for _, c := range m.Children {
		total += c.held.Len()
	}
	speeds, useful := m.speeds(), m.usefulFor(total)
	overheads := make([]int, len(speeds))
	for i, c := range m.Children {
		if c.active {
			used := min(useful, c.workers)
			speeds[i] *= float64(used) / float64(c.workers)
			if useful -= used; kind != sample {
				overheads[i] = used * m.plan.Overhead
			}
			total += overheads[i]
		}
	}
	lacks, speed := make([]float64, len(speeds)), measure.Sum(speeds)
	for i, c := range m.Children {
		lacks[i] = max(0, float64(total)*speeds[i]/speed-float64(c.held.Len()+overheads[i]))
	}
	for i, c := range m.Children {
		if lacks[i] == 0 || left == 0 {
			continue
		}
		var share sched.Spans
		share, items = items.Cut(int(math.Round(float64(left) * lacks[i] / measure.Sum(lacks[i:]))))
		if left -= share.Len(); kind == sample && c.workers == 1 {
			share = inPieces(share, max(1, m.plan.Grain))
		}
		if len(share) > 0 {
			m.assignAs(kind, c, share)
		}
	}
}

// usefulFor is the number of workers among which so many items are worth splitting. Each needs a grain. Beyond three
// full levels, where a round waits for the slowest of very many, each also needs more work than its overhead.
func (m *master) usefulFor(items int) int {
	const threeLevels = fanOut * fanOut * fanOut
	useful := max(1, items/max(1, m.plan.Grain))
	if m.rank == 0 {
		return min(useful, max(threeLevels, items/max(1, m.plan.Overhead)))
	}
	return useful
}

// dealHomes splits the first items of an affine round by the children's weights alone, so that each gets the
// same range every time. The root leaves a quarter to be dealt on request, and returns that,
// unless it is less than a grain for each worker.
func (m *master) dealHomes(items sched.Spans) (rest sched.Spans) {
	workers := 0
	for _, c := range m.Children {
		workers += c.workers
	}
	if m.rank == 0 && items.Len()/4 >= m.plan.Grain*workers {
		items, rest = items.Cut(items.Len() * 3 / 4)
	}
	weights := make([]float64, len(m.Children))
	for i, c := range m.Children {
		if c.active {
			weights[i] = c.Weight
		}
	}
	for i, c := range m.Children {
		if weights[i] > 0 {
			var home sched.Spans
			home, items = items.Cut(int(math.Round(float64(items.Len()) * weights[i] / measure.Sum(weights[i:]))))
			if len(home) > 0 {
				m.assign(c, home)
			}
		}
	}
	return append(items, rest...)
}

// inPieces cuts spans into pieces of whole grains.
func inPieces(spans sched.Spans, grain int) (pieces sched.Spans) {
	size := grain * (1 + (spans.Len()-1)/(grain*samplePieces))
	for len(spans) > 0 {
		var piece sched.Spans
		piece, spans = spans.Cut(size)
		pieces = append(pieces, piece...)
	}
	return pieces
}

// sampledSpeed is in items a second, or zero if nothing was timed.
func sampledSpeed(t sched.Timing) float64 {
	if len(t.Seconds) != len(t.Spans) {
		t.Spans, t.Seconds = sched.Spans{{To: t.Spans.Len()}}, []float64{measure.Sum(t.Seconds)}
	}
	var speeds []float64
	for i, span := range t.Spans {
		// The last piece may be too short to time.
		if t.Seconds[i] > 0 && span.Len() >= t.Spans[0].Len() {
			speeds = append(speeds, float64(span.Len())/t.Seconds[i])
		}
	}
	return lowerMedian(speeds)
}

// speeds returns the speed of each child, or zero for one that gets no items.
// A child that was not measured is taken to be as fast for its weight as the median.
func (m *master) speeds() []float64 {
	var perWeight []float64
	for _, c := range m.Children {
		if c.active && c.speed > 0 {
			perWeight = append(perWeight, c.speed/c.Weight)
		}
	}
	speeds, typical := make([]float64, len(m.Children)), lowerMedian(perWeight)
	if typical == 0 {
		typical = 1
	}
	for i, c := range m.Children {
		margin := speedMargin / math.Pow(float64(c.workers), 0.25)
		switch expected := typical * c.Weight; {
		case !c.active:
		case c.speed > expected*(1+2*margin) || c.speed > 0 && c.speed < expected/(1+margin):
			speeds[i] = min(c.speed, expected*fastest)
		default:
			speeds[i] = expected
		}
	}
	return speeds
}

func lowerMedian(values []float64) float64 {
	if slices.Sort(values); len(values) == 0 {
		return 0
	}
	return values[(len(values)-1)/2]
}
