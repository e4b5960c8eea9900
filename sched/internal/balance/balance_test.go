package balance

import (
	"math"
	"testing"

	"github.com/gridboost/gridboost/sched"
)

func TestKeptItemsLeaveASlowWorker(t *testing.T) {
	for _, policy := range []string{"auto", "awf", "hff", "hff-factor"} {
		b, perItem := New(sched.Config{Policy: policy}), []float64{1, 1, 4}
		holdings := make([]Holding, len(perItem))
		for chunk := range 90 {
			h := &holdings[chunk%3]
			h.Worker = sched.Worker{ID: chunk % 3, Weight: 1}
			h.Spans = append(h.Spans, sched.Span{From: 10 * chunk, To: 10*chunk + 10})
		}
		var slowest float64
		for range 12 {
			slowest = 0
			for i := range holdings {
				h := &holdings[i]
				h.Seconds, slowest = nil, max(slowest, perItem[i]*float64(h.Spans.Len()))
				for _, span := range h.Spans {
					h.Seconds = append(h.Seconds, perItem[i]*float64(span.Len()))
				}
			}
			for _, m := range b.Rebalance(holdings, 100) {
				holdings[m.From].Spans, _ = holdings[m.From].Spans.Without(m.Spans.Sorted())
				holdings[m.To].Spans = append(holdings[m.To].Spans, m.Spans...)
			}
		}
		// Without moves a round takes 1200. A whole fragment takes the slow worker 40.
		if math.Abs(slowest-400) > map[bool]float64{false: 10, true: 80}[policy == "hff"] {
			t.Errorf("%s's last round takes %v, want 400", policy, slowest)
		}
	}
}
