// Package capacity is the model of how many workers are worth using, after Rosas (2012).
package capacity

import "math"

// Load is one round's work, as the model sees it.
type Load struct {
	Chunks int
	// Seconds is the computing time of all chunks, and Longest that of the heaviest.
	Seconds, Longest float64
	// Divisible says that the chunks could be cut to suit any number of workers.
	Divisible bool
	// Message is the master's time for a chunk.
	Message float64
}

// Time predicts the length of the round on so many workers.
func (l Load) Time(workers int) float64 {
	n := float64(workers)
	return l.Message*(n-1) + (float64(l.Chunks)*l.Message+l.Seconds)/n
}

// Efficiency is the predicted share of the workers' time that goes into computing.
func (l Load) Efficiency(workers int) float64 {
	return l.Seconds / (float64(workers) * l.Time(workers))
}

// index is least where one more worker costs as much in efficiency as it gains in time.
func (l Load) index(workers int) float64 { return l.Time(workers) / l.Efficiency(workers) }

// limits are the most workers that the heaviest chunk leaves work for and that the master can
// feed, and the number with the least index.
func (l Load) limits() (byLongest, byMaster, byIndex float64) {
	chunks := float64(l.Chunks)
	return l.Seconds / l.Longest, l.Seconds / chunks / l.Message, (1 + math.Sqrt(1+12*(chunks+l.Seconds/l.Message))) / 6
}

// Worthwhile is the number of workers worth using, or zero if too little was measured.
func (l Load) Worthwhile() int {
	if l.Chunks == 0 || l.Seconds <= 0 || l.Message <= 0 {
		return 0
	}
	byLongest, byMaster, byIndex := l.limits()
	best := max(1, int(min(byIndex, math.MaxInt32-1)))
	if l.index(best+1) < l.index(best) {
		best++
	}
	if l.Divisible {
		return best
	}
	return max(1, int(min(byLongest, byMaster, float64(best))))
}
