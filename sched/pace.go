package sched

import (
	"cmp"
	"math"
	"slices"
)

// pace is a worker's recent times for an item, each relative to the round's mean. Dividing by
// the mean takes out what makes a round dear or cheap for everyone.
type pace struct {
	samples []float64
	skip    bool // the first round after a move still does some preparing
}

const (
	leastSamples = 3
	mostSamples  = 24
	// A worker has changed speed when leastSamples in a row are off by this factor.
	speedChange = 1.25
)

func (p *pace) add(sample float64) {
	if p.skip {
		p.skip = false
		return
	}
	if len(p.samples) == mostSamples {
		p.samples = slices.Delete(p.samples, 0, 1)
	}
	p.samples = append(p.samples, sample)
	if earlier := len(p.samples) - leastSamples; earlier > 0 {
		before, recent := median(p.samples[:earlier]), p.samples[earlier:]
		if slices.Min(recent) > before*speedChange || slices.Max(recent) < before/speedChange {
			p.samples = slices.Delete(p.samples, 0, earlier)
		}
	}
}

// estimate returns the median and its standard error.
func (p *pace) estimate() (centre, uncertainty float64) {
	centre = median(p.samples)
	var deviation float64
	for _, sample := range p.samples {
		deviation += math.Abs(sample - centre)
	}
	n := float64(len(p.samples))
	// For normal noise, σ is 1.25 mean deviations and a median's error is 1.25σ/√n. A few samples
	// say little about σ, hence n-2.
	return centre, 1.57 * deviation / (n - 2) / math.Sqrt(n)
}

func median(values []float64) float64 {
	var buffer [mostSamples]float64
	sorted := append(buffer[:0], values...)
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// byPace moves items so that all workers take equally long, once a difference stands out of the noise.
type byPace struct {
	paces []pace
	scale float64 // seconds for an item at pace 1, smoothed over rounds
}

func (b *byPace) propose(holdings []Holding) ([]Move, float64) {
	if !b.record(holdings) {
		return nil, 0
	}
	// The more workers, the further the slowest stands out by chance.
	caution := max(2, math.Sqrt(2*math.Log(float64(len(holdings)))))
	speeds := make([]float64, len(holdings))
	var items, speed, weight, slowest float64
	for i, h := range holdings {
		p := entry(&b.paces, h.ID)
		if len(p.samples) < leastSamples {
			if len(h.Spans) > 0 {
				return nil, 0
			}
			continue
		}
		centre, uncertainty := p.estimate()
		held := float64(h.Spans.Len())
		speeds[i], slowest = 1/centre, max(slowest, held*(centre-caution*uncertainty))
		items, speed, weight = items+held, speed+speeds[i], weight+h.Weight
	}
	typical := speed / weight
	for i, h := range holdings {
		if speeds[i] == 0 {
			speeds[i] = typical * h.Weight
			speed += speeds[i]
		}
	}
	moves, saving := levelled(holdings, speeds, speed, int(items), slowest)
	return moves, saving * b.scale
}

// levelled returns the moves to shares by speed, and what they save of the slowest worker's time.
func levelled(holdings []Holding, speeds []float64, sum float64, items int, slowest float64) ([]Move, float64) {
	// Items are whole, so judge by the shares as they will be rounded.
	targets := wholeShares(speeds, sum, items)
	var balanced float64
	for i, target := range targets {
		if target > 0 {
			balanced = max(balanced, target/speeds[i])
		}
	}
	if slowest < balanced*(1+leastSaving) {
		return nil, 0
	}
	return transfers(holdings, targets), slowest - balanced
}

// wholeShares divides items by speed, and gives the leftovers to those who finish them first.
func wholeShares(speeds []float64, sum float64, items int) []float64 {
	shares, order, left := make([]float64, len(speeds)), make([]int, len(speeds)), items
	for i, speed := range speeds {
		shares[i], order[i] = math.Floor(float64(items)*speed/sum), i
		left -= int(shares[i])
	}
	finish := func(i int) float64 { return (shares[i] + 1) / speeds[i] }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(finish(a), finish(b)) })
	for _, i := range order[:max(0, min(left, len(order)))] {
		shares[i]++
	}
	return shares
}

// record adds the round's samples. It is false unless all holdings were timed.
func (b *byPace) record(holdings []Holding) bool {
	var perItem, timed float64
	for _, h := range holdings {
		if len(h.Spans) > 0 {
			seconds := Timing{Seconds: h.Seconds}.Compute()
			if seconds <= 0 {
				return false
			}
			perItem, timed = perItem+seconds/float64(h.Spans.Len()), timed+1
		}
	}
	if timed == 0 {
		return false
	}
	perItem /= timed
	for _, h := range holdings {
		if len(h.Spans) > 0 {
			entry(&b.paces, h.ID).add(Timing{Seconds: h.Seconds}.Compute() / float64(h.Spans.Len()) / perItem)
		}
	}
	if b.scale == 0 {
		b.scale = perItem
	}
	b.scale += (perItem - b.scale) / 2
	return true
}

func (b *byPace) moved(holdings []Holding, _ []Move) {
	// Items may differ in cost, so the paces are measured again.
	for _, h := range holdings {
		if p := entry(&b.paces, h.ID); len(h.Spans) > 0 {
			*p = pace{samples: p.samples[:0], skip: true}
		}
	}
}
