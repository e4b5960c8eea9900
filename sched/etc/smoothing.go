package etc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A smoothing is the bound at some prices with its corners rounded off, so that findPrices can climb it
// by Newton's method. Each task is shared among the machines on which it is nearly cheapest, and the
// greater the sharpness, the more of it goes to the very cheapest.
type smoothing struct {
	*search
	prices             []float64
	sharpness          int       // the logarithm of the power; 0 asks only for the bound
	bound, smoothBound float64   // the true bound at these prices, and its smooth stand-in
	pricedLoads        []float64 // each machine's price times its load
	shares             []share
	splits             []split
}

// A share is the part of a task that goes to a machine.
type share struct {
	machine int
	part    float64
}

// A split is a task that has more than one share: shares[from:to].
type split struct {
	cost     float64
	from, to int
}

func (sm *smoothing) power() float64 { return float64(int(1) << sm.sharpness) }

// root takes the power'th root. Unlike math.Pow, square roots are the same on all processors.
func (sm *smoothing) root(x float64) float64 {
	for range sm.sharpness {
		x = math.Sqrt(x)
	}
	return x
}

// evaluate scales the prices to a sum of 1, keeps them, and shares out the tasks.
func (sm *smoothing) evaluate(prices []float64, sharpness int) {
	floats.Scale(1/floats.Sum(prices), prices)
	sm.prices, sm.sharpness, sm.shares, sm.splits = prices, sharpness, sm.shares[:0], sm.splits[:0]
	sm.pricedLoads = sm.emptyLoads()
	floats.Mul(sm.pricedLoads, prices)
	sm.bound = floats.Sum(sm.pricedLoads)
	reach := sm.root(1e7) // Costlier machines would get less than 1e-7 of a task.
	for _, times := range sm.Times {
		_, least := cheapest(times, prices)
		if sm.bound += least; least == 0 || sharpness == 0 || !sm.spend(4*len(times)) {
			continue
		}
		from, total := len(sm.shares), 0.0
		for m, t := range times {
			if cost := t * prices[m]; cost <= least*reach {
				part := least / cost
				for range sharpness {
					part *= part
				}
				sm.shares, total = append(sm.shares, share{m, part}), total+part
			}
		}
		if len(sm.shares) == from+1 {
			sm.pricedLoads[sm.shares[from].machine] += least
			sm.shares = sm.shares[:from]
			continue
		}
		cost := least / sm.root(total)
		for i := from; i < len(sm.shares); i++ {
			sm.shares[i].part /= total
			sm.pricedLoads[sm.shares[i].machine] += cost * sm.shares[i].part
		}
		sm.splits = append(sm.splits, split{cost, from, len(sm.shares)})
	}
	sm.smoothBound = floats.Sum(sm.pricedLoads)
}

// newtonStep returns the prices after a damped Newton step, and the gain that the slope predicts for it.
func (sm *smoothing) newtonStep(damping float64) (prices []float64, gain float64) {
	slope, stiffness := slices.Clone(sm.pricedLoads), make([]float64, len(sm.prices))
	floats.AddScaled(slope, -sm.smoothBound, sm.prices)
	for m, price := range sm.prices {
		stiffness[m] = damping * max(sm.smoothBound*price, sm.pricedLoads[m])
	}
	change := sm.solve(slope, stiffness)
	prices = make([]float64, len(change))
	for m, d := range change {
		factor := 1 + math.Abs(d)
		if d < 0 {
			factor = 1 / factor
		}
		prices[m] = max(lowestPrice, sm.prices[m]*factor)
	}
	return prices, floats.Dot(slope, change)
}

// applyCurvature sets out to the loss of slope that relative changes of the prices cause.
func (sm *smoothing) applyCurvature(out, change, stiffness []float64) {
	floats.MulTo(out, change, stiffness)
	for _, split := range sm.splits {
		shares, mean, weight := sm.shares[split.from:split.to], 0.0, (sm.power()+1)*split.cost
		for _, s := range shares {
			mean += s.part * change[s.machine]
		}
		for _, s := range shares {
			out[s.machine] += weight * s.part * (change[s.machine] - mean)
		}
	}
}

// solve finds the change that applyCurvature turns into the slope, by conjugate gradients scaled by the diagonal.
func (sm *smoothing) solve(slope, stiffness []float64) []float64 {
	diagonal := slices.Clone(stiffness)
	for _, split := range sm.splits {
		for _, s := range sm.shares[split.from:split.to] {
			diagonal[s.machine] += (sm.power() + 1) * split.cost * s.part * (1 - s.part)
		}
	}
	n := len(slope)
	change, curved, residual := make([]float64, n), make([]float64, n), slices.Clone(slope)
	scaled := floats.DivTo(make([]float64, n), residual, diagonal)
	direction, size := slices.Clone(scaled), floats.Dot(residual, scaled)
	for i, enough := 0, 1e-6*size; i < 2*n && size > enough && sm.spend(2*len(sm.shares)+8*n); i++ {
		sm.applyCurvature(curved, direction, stiffness)
		curvature := floats.Dot(direction, curved)
		if !(curvature > 0) {
			break
		}
		floats.AddScaled(change, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, curved)
		next := floats.Dot(residual, floats.DivTo(scaled, residual, diagonal))
		floats.AddScaledTo(direction, scaled, next/size, direction)
		size = next
	}
	return change
}
