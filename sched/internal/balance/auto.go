package balance

import (
	"math"
	"slices"

	"github.com/gridboost/gridboost/sched/internal/measure"
)

// bySpeed moves items so that all workers take equally long, once a difference stands out of the noise.
type bySpeed struct {
	// tolerance is the share of a round up to which an imbalance is left alone.
	tolerance  float64
	estimators []estimator
	rounds     recentRounds
	// unjudged counts the rounds that were recorded since the last proposal.
	unjudged float64
}

// An imbalance counts as persistent if a round takes persistentRatio times as long as a balanced one.
// Other jobs on a machine often slow a worker for a while, but seldom by this much.
const persistentRatio = 1.5

func (b *bySpeed) propose(holdings []Holding) proposal {
	if !b.record(holdings) {
		return proposal{}
	}
	// With more workers, the slowest is more standard errors from the rest by chance alone.
	z := max(2, math.Sqrt(2*math.Log(float64(len(holdings)))))
	speeds := make([]float64, len(holdings))
	var items, speed, weight, slowest, lowerBound float64
	for i, h := range holdings {
		e := measure.Entry(&b.estimators, h.ID)
		if len(e.samples) < leastSamples {
			if len(h.Spans) > 0 {
				b.unjudged = 0
				return proposal{}
			}
			continue
		}
		centre, standardError := e.estimate()
		held := float64(h.Spans.Len())
		speeds[i], slowest = 1/centre, max(slowest, held*centre)
		lowerBound = max(lowerBound, held*(centre-z*standardError))
		items, speed, weight = items+held, speed+speeds[i], weight+h.Weight
	}
	typical := speed / weight
	for i, h := range holdings {
		if speeds[i] == 0 {
			speeds[i] = typical * h.Weight
			speed += speeds[i]
		}
	}
	targets, balanced := balancedShares(speeds, speed, int(items))
	worst, transient, part := b.addExcess(holdings, speeds, balanced), lowerBound < persistentRatio*balanced, 1.0
	if transient && worst.sum > 0 {
		// Correct the mean excess time, not its latest peak.
		part = min(1, worst.sum/worst.rounds/worst.latest)
		for i, h := range holdings {
			targets[i] += (1 - part) * (float64(h.Spans.Len()) - targets[i])
		}
	}
	// The lower confidence bound decides whether there is an imbalance, and the estimate what it costs.
	p, seconds := proposeTargets(holdings, targets, lowerBound, balanced, b.tolerance), b.rounds.typical()
	p.saving, p.lostSeconds, p.transient = part*(slowest-balanced)*seconds, worst.sum*seconds, transient
	return p
}

// addExcess adds this round to each worker's excess time, and returns the largest.
func (b *bySpeed) addExcess(holdings []Holding, speeds []float64, balanced float64) (worst excess) {
	for i, h := range holdings {
		e, over := &measure.Entry(&b.estimators, h.ID).excess, float64(h.Spans.Len())/speeds[i]-balanced
		if *e = (excess{e.rounds + b.unjudged, e.sum + b.unjudged*over, over}); over < leastSaving*balanced {
			*e = excess{}
		}
		if e.sum > worst.sum {
			worst = *e
		}
	}
	b.unjudged = 0
	return worst
}

// record adds the round's samples. It is false unless all holdings were timed.
func (b *bySpeed) record(holdings []Holding) bool {
	untimed := func(h Holding) bool { return len(h.Spans) > 0 && h.perItem() <= 0 }
	if slices.ContainsFunc(holdings, untimed) {
		return false
	}
	b.rounds.add(holdings)
	b.unjudged++
	timed := false
	for _, h := range holdings {
		if len(h.Spans) > 0 {
			measure.Entry(&b.estimators, h.ID).add(h.perItem() / b.rounds.latest())
			timed = true
		}
	}
	return timed
}

func (b *bySpeed) moved(holdings []Holding, _ []Move) {
	// Items may differ in cost, so the speeds are measured again.
	for _, h := range holdings {
		if e := measure.Entry(&b.estimators, h.ID); len(h.Spans) > 0 {
			*e = estimator{samples: e.samples[:0], skip: true, noise: e.noise}
		}
	}
}
