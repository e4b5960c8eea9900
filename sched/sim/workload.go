package sim

import (
	"cmp"
	"fmt"
)

// Kind says what becomes of an item from one round to the next.
type Kind string

const (
	// Kept items stay with the worker that has prepared them, as features do in boosting.
	Kept Kind = "kept"
	// Queries deal the same items out anew in every round.
	Queries Kind = "queries"
)

// Workload is a job's costs, in seconds on one worker of speed 1.
type Workload struct {
	// Kind is Kept if empty.
	Kind   Kind `json:"kind"`
	Items  int  `json:"items"`
	Rounds int  `json:"rounds"`
	// Round is the time for all items in a round.
	Round float64 `json:"round_s"`
	// Prepare is the time to prepare all items, of which a worker pays its part for each that it is dealt.
	Prepare float64 `json:"prepare_s"`
	// Apply is each rank's time to end a round, which more workers do not shorten.
	Apply float64 `json:"apply_s"`
	// ResultBytes is the size of a worker's result, and of the round's.
	ResultBytes int `json:"result_bytes"`

	// RoundCosts multiply the first rounds' times. ItemCosts are the relative times of equal ranges of items.
	RoundCosts []float64 `json:"round_costs"`
	ItemCosts  []float64 `json:"item_costs"`
	// RoundSpread and ItemSpread add random unevenness: a standard deviation over the mean.
	RoundSpread float64 `json:"round_spread"`
	ItemSpread  float64 `json:"item_spread"`
	// PredictionError multiplies or divides each time that a policy is told by up to 1 plus this.
	PredictionError float64 `json:"prediction_error"`
}

// ReferenceWorkload is the boosting job of Galtier, Genaud and Vialle (2009): 134,736 features, and
// 11,598 s spread evenly over 100 rounds.
func ReferenceWorkload() Workload {
	return Workload{Items: 134_736, Rounds: 100, Round: 115.98}
}

const (
	maxItems  = 1_000_000_000
	maxRounds = 100_000
)

func (w Workload) check() error {
	if w.Kind != "" && w.Kind != Kept && w.Kind != Queries {
		return fmt.Errorf(`"kind" is %q: choose %s or %s`, w.Kind, Kept, Queries)
	}
	return cmp.Or(within("items", w.Items, 1, maxItems), within("rounds", w.Rounds, 1, maxRounds),
		within("round_s", w.Round, 1e-9, maxSeconds), within("prepare_s", w.Prepare, 0, maxSeconds),
		within("apply_s", w.Apply, 0, maxSeconds), within("result_bytes", w.ResultBytes, 0, maxItems),
		checkCosts("round_costs", w.RoundCosts), checkCosts("item_costs", w.ItemCosts),
		within("round_spread", w.RoundSpread, 0, 10), within("item_spread", w.ItemSpread, 0, 10),
		within("prediction_error", w.PredictionError, 0, 100))
}

const leastCost = 1e-9

func checkCosts(field string, costs []float64) error {
	for i, cost := range costs {
		if err := within(field, cost, leastCost, maxSeconds); err != nil {
			return fmt.Errorf("entry %d of %w", i+1, err)
		}
	}
	return nil
}
