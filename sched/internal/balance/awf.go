package balance

import "github.com/gridboost/gridboost/sched/internal/measure"

// byHistory is awf for kept items: after each round, shares follow the workers' histories.
type byHistory struct{ histories []measure.History }

func (b *byHistory) propose(holdings []Holding) proposal {
	speeds := make([]float64, len(holdings))
	var speed, slowest float64
	items := 0
	for i, h := range holdings {
		past := measure.Entry(&b.histories, h.ID)
		if len(h.Seconds) > 0 {
			past.Add(measure.Sum(h.Seconds), h.Spans.Len())
		}
		if speeds[i] = past.Speed(); speeds[i] > 0 {
			speed, slowest = speed+speeds[i], max(slowest, float64(h.Spans.Len())/speeds[i])
		}
		items += h.Spans.Len()
	}
	for i, h := range holdings {
		if speeds[i] == 0 && len(h.Spans) > 0 || speed == 0 {
			return proposal{}
		}
	}
	targets, balanced := balancedShares(speeds, speed, items)
	return proposeTargets(holdings, targets, slowest, balanced, leastSaving)
}

func (*byHistory) moved([]Holding, []Move) {}
