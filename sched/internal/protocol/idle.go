package protocol

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/measure"
)

// cost is what a child's kept rounds have taken since the latest decision. The least of each
// figure is kept, as noise only adds to it.
type cost struct {
	rounds, workers int
	overhead, work  float64
}

// overhead is how much later a child's answer has come than its own time explains. Time in which this rank
// was computing does not count, as the answer may only have lain unread.
func (m *master) overhead(c *Child, t sched.Timing) float64 {
	if c.Rank == m.rank {
		m.freeAt = m.Now
	}
	if len(m.Children[0].chunks) > 0 {
		return 0
	}
	return max(0, min(t.Elapsed-measure.Sum(t.Seconds), m.Now-m.freeAt))
}

func (c *cost) add(overhead, work float64, workers int) {
	if c.rounds > 0 {
		overhead, work = min(overhead, c.overhead), min(work, c.work)
	}
	*c = cost{c.rounds + 1, workers, overhead, work}
}

// idleCostly lets the children with the most overhead idle, if the others would finish much sooner without them.
// A round on some children is taken to last their largest overhead, plus an equal share of all the work.
func (m *master) idleCostly() {
	const leastRounds, leastGain = 2, 1.25
	if m.Oversubscribed || !m.autoPolicy() || m.Target > 0 {
		return
	}
	var buffer [2 * fanOut]*Child
	holders, work, items := buffer[:0], 0.0, 0
	for _, c := range m.Children {
		if len(c.held) > 0 {
			if c.cost.rounds < leastRounds || !c.active || math.IsInf(c.cost.work, 1) {
				return
			}
			holders, work, items = append(holders, c), work+c.cost.work, items+c.held.Len()
		}
	}
	slices.SortFunc(holders, func(a, b *Child) int { return cmp.Compare(a.cost.overhead, b.cost.overhead) })
	var count, workers, held, bestHeld int
	seconds, best := 0.0, math.Inf(1)
	for i, c := range holders {
		workers, held, c.cost.rounds = workers+c.cost.workers, held+c.held.Len(), 0
		if seconds = c.cost.overhead + work/float64(workers); seconds < best {
			best, count, bestHeld = seconds, i+1, held
		}
	}
	preparation := m.dealSeconds * float64(items-bestHeld) / float64(max(bestHeld, 1))
	if count == 0 || seconds < leastGain*best || (seconds-best)*float64(m.roundsToCome()) < preparation {
		return
	}
	for _, c := range m.Children {
		c.idle = c.idle || c.active && !slices.Contains(holders[:count], c)
	}
	m.Fill(true)
}
