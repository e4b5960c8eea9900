package boost

import (
	"cmp"
	"fmt"

	"github.com/gridboost/gridboost/boost/internal/search"
)

// Settings decide what is learnt. The zero value asks for 100 rounds of discrete AdaBoost.
type Settings struct {
	_ struct{} // literals must name their fields

	// Variant is Discrete if empty.
	Variant Variant
	// Rounds is the most rounds to run; zero means 100, or 10,000 with a target or patience.
	Rounds int
	// TargetError, if set, stops training once the training error is at most this.
	TargetError *float64
	// NoReuse takes each winner out of the pool.
	NoReuse bool
	// Depth is that of the trees, which grow greedily; zero and 1 mean stumps.
	Depth int
	// Trim is the share of the weight, in the lightest examples, that the search leaves out.
	Trim float64
	// LearningRate multiplies every vote; zero means 1. With less, a perfect stump or tree does not end training.
	LearningRate float64
	// Patience, if set, stops TrainImages or TrainTable once the loss on the validation data has not fallen for so
	// many rounds. Their model then ends with the best round.
	Patience int
}

// WithDefaults fills in what was left out, and reports what is out of range.
func (s Settings) WithDefaults() (Settings, error) {
	s.Variant = cmp.Or(s.Variant, Discrete)
	if s.Rounds == 0 {
		if s.Rounds = 100; s.TargetError != nil || s.Patience > 0 {
			s.Rounds = 10000
		}
	}
	if least := min(s.Rounds, s.Patience); least < 0 {
		return s, fmt.Errorf("%d is not a number of rounds", least)
	}
	if s.TargetError != nil && !(*s.TargetError >= 0 && *s.TargetError < 1) {
		return s, fmt.Errorf("a target error of %v is out of range: it is a share from 0 to under 1, such as 0.03",
			*s.TargetError)
	}
	if s.Depth < 0 || s.Depth > MaxDepth {
		return s, fmt.Errorf("a depth of %d is out of range: trees have 1 to %d levels", s.Depth, MaxDepth)
	}
	if !(s.Trim >= 0 && s.Trim < 1) {
		return s, fmt.Errorf("%v of the weight cannot be trimmed: give a share from 0 to under 1", s.Trim)
	}
	if !(s.LearningRate >= 0 && s.LearningRate <= 1) {
		return s, fmt.Errorf("a learning rate of %v is out of range: it is above 0 and at most 1", s.LearningRate)
	}
	_, err := search.LossNamed(string(s.Variant))
	return s, err
}

func (s Settings) rate() float64 { return cmp.Or(s.LearningRate, 1) }

// Stop is why training ended.
type Stop string

// The reasons to stop. Where several hold, the first listed is given.
const (
	StopPatience  Stop = "patience"      // the validation loss has stopped falling
	StopTarget    Stop = "target-error"  // the training error is at most the target
	StopPerfect   Stop = "perfect-stump" // the last stump makes no mistake
	StopRounds    Stop = "rounds"        // all rounds have run
	StopExhausted Stop = "no-features"   // NoReuse has emptied the pool
	StopChance    Stop = "chance"        // no stump beats chance
)
