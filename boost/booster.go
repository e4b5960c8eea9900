package boost

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/portable"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// Settings decide what is learnt.
type Settings struct {
	// Variant is Discrete if empty.
	Variant Variant
	// Rounds is the most rounds to run; zero means 100, or 10,000 with a target.
	Rounds int
	// TargetError, if set, stops training once the training error is at most this.
	TargetError *float64
	// NoReuse takes each winner out of the pool.
	NoReuse bool
}

// WithDefaults fills in what was left out, and reports what is out of range.
func (s Settings) WithDefaults() (Settings, error) {
	s.Variant = cmp.Or(s.Variant, Discrete)
	if s.Rounds == 0 {
		if s.Rounds = 100; s.TargetError != nil {
			s.Rounds = 10000
		}
	}
	if s.Rounds < 0 {
		return s, fmt.Errorf("%d is not a number of rounds", s.Rounds)
	}
	if s.TargetError != nil && !(*s.TargetError >= 0 && *s.TargetError < 1) {
		return s, fmt.Errorf("a target error of %v is out of range: it is a share from 0 to under 1, such as 0.03", *s.TargetError)
	}
	_, err := s.Variant.loss()
	return s, err
}

// Stop is why training ended.
type Stop string

// The reasons to stop. Where several hold, the first listed is given.
const (
	StopTarget    Stop = "target-error"  // the training error is at most the target
	StopPerfect   Stop = "perfect-stump" // the last stump makes no mistake
	StopRounds    Stop = "rounds"        // all rounds have run
	StopExhausted Stop = "no-features"   // NoReuse has emptied the pool
	StopChance    Stop = "chance"        // no stump beats chance
)

// Vote is the outcome of one round.
type Vote struct {
	Split Split
	// Below and Above are added to the score of the examples on that side.
	Below, Above float64
	// Error is the split's weighted error in its round.
	Error float64
	// TrainError is the share of examples that all votes so far get wrong together.
	TrainError float64
}

// Booster is AdaBoost as a farm.Job. Each rank updates its own weights from the round's winner.
type Booster struct {
	learner  Learner
	positive []bool
	settings Settings
	order    shuffle

	weights, scores []float64
	below           []bool
	round           Round
	votes           []Vote
	stop            Stop
	used            map[int32]bool
	candidates      []int32 // working memory
}

// NewBooster starts with equal weights. Both classes must be among the labels.
func NewBooster(learner Learner, positive []bool, settings Settings) (*Booster, error) {
	settings, err := settings.WithDefaults()
	if err = cmp.Or(err, checkSize(len(positive), learner.Len())); err != nil {
		return nil, err
	}
	if !slices.Contains(positive, true) || !slices.Contains(positive, false) {
		return nil, errors.New("training needs examples of both classes")
	}
	n := len(positive)
	b := &Booster{
		learner: learner, positive: positive, settings: settings, order: newShuffle(learner.Len()),
		weights: slices.Repeat([]float64{1}, n), scores: make([]float64, n), below: make([]bool, n), used: map[int32]bool{},
	}
	b.round.Weights = make([]int32, n)
	b.round.objective.Loss, _ = settings.Variant.loss()
	b.startRound(float64(n))
	return b, nil
}

func checkSize(examples, candidates int) error {
	switch {
	case examples > kernel.MaxExamples:
		return fmt.Errorf("%d examples are more than the limit of %d", examples, kernel.MaxExamples)
	case candidates < 1 || candidates > kernel.MaxFeatures:
		return fmt.Errorf("%d features are out of range: the limit is %d", candidates, kernel.MaxFeatures)
	}
	return nil
}

// Votes returns the outcome of each round so far.
func (b *Booster) Votes() []Vote { return b.votes }

// Stop is empty until training has ended.
func (b *Booster) Stop() Stop { return b.stop }

// Plan implements farm.Job.
func (b *Booster) Plan() farm.Plan {
	plan := farm.Plan{Done: b.stop != "", Items: b.learner.Len(), Same: len(b.votes) > 0, Keep: true}
	if b.settings.TargetError == nil {
		plan.RoundsLeft = b.settings.Rounds - len(b.votes)
	}
	return plan
}

// Work implements farm.Job.
func (b *Booster) Work(items sched.Spans) ([]byte, error) {
	b.candidates = b.order.appendAll(b.candidates[:0], items)
	if len(b.used) > 0 {
		b.candidates = slices.DeleteFunc(b.candidates, func(c int32) bool { return b.used[c] })
	}
	split, err := b.learner.Search(&b.round, b.candidates)
	if !b.round.Better(split, NoSplit) {
		split = NoSplit
	}
	return split.encode(), err
}

// Merge implements farm.Job.
func (b *Booster) Merge(x, y []byte) ([]byte, error) {
	first, errFirst := decodeSplit(x)
	second, errSecond := decodeSplit(y)
	if b.round.Better(second, first) {
		x = y
	}
	return x, cmp.Or(errFirst, errSecond)
}

// Release implements farm.Job.
func (b *Booster) Release(items sched.Spans) { b.learner.Release(b.order.appendAll(nil, items)) }

// Apply implements farm.Job.
func (b *Booster) Apply(result []byte) error {
	split, err := decodeSplit(result)
	if err != nil {
		return err
	}
	below, above, err := b.weigh(split)
	if err != nil {
		return err
	}
	total, side := b.round.objective.Total, split.Below
	aboveIsPositive := side.Pos+total.Neg-side.Neg <= side.Neg+total.Pos-side.Pos
	vote := Vote{Split: split}
	vote.Below, vote.Above = b.settings.Variant.votes(below, above, aboveIsPositive, len(b.weights))
	if split.Candidate < 0 {
		vote.Below = vote.Above
	}
	if max(math.Abs(vote.Below), math.Abs(vote.Above)) < leastVote {
		b.stop = StopChance
		return nil
	}
	vote.Error = below.mistakes(vote.Below) + above.mistakes(vote.Above)
	sum := b.reweigh(&vote)
	b.votes = append(b.votes, vote)
	if b.settings.NoReuse && split.Candidate >= 0 {
		b.used[int32(split.Candidate)] = true
		b.learner.Release([]int32{int32(split.Candidate)})
	}
	b.stop = b.reasonToStop(vote)
	b.startRound(sum)
	return nil
}

// weigh finds the split's sides and their weights.
func (b *Booster) weigh(split Split) (below, above mass, err error) {
	clear(b.below)
	switch {
	case split.Candidate >= b.learner.Len():
		err = fmt.Errorf("candidate %d is not in the pool of %d", split.Candidate, b.learner.Len())
	case split.Candidate >= 0:
		err = b.learner.Sides(split, b.below)
	}
	var sums [4]float64
	var searched Tally
	for i, w := range b.weights {
		sums[b.cell(i)] += w
		searched.Add(b.round.Weights[i] * int32(bit(b.below[i])))
	}
	if err == nil && searched != split.Below {
		err = fmt.Errorf("candidate %d does not split the examples as its search said", split.Candidate)
	}
	return mass{pos: sums[3], neg: sums[2]}, mass{pos: sums[1], neg: sums[0]}, err
}

// cell is 0 and 1 for the negative and positive examples above, 2 and 3 for those below.
func (b *Booster) cell(i int) int { return 2*bit(b.below[i]) + bit(b.positive[i]) }

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// reweigh adds the vote to the scores, sets its TrainError, and returns the sum of the new weights.
func (b *Booster) reweigh(vote *Vote) (sum float64) {
	added := [4]float64{vote.Above, vote.Above, vote.Below, vote.Below}
	factors := [4]float64{portable.Exp(vote.Above), portable.Exp(-vote.Above), portable.Exp(vote.Below), portable.Exp(-vote.Below)}
	wrong := 0
	for i := range b.weights {
		cell := b.cell(i) & 3
		b.weights[i] = float64(b.weights[i] * factors[cell]) // the conversion forbids fusing with the sum
		sum += b.weights[i]
		b.scores[i] += added[cell]
		wrong += bit(b.scores[i] > 0) ^ cell&1
	}
	vote.TrainError = float64(wrong) / float64(len(b.weights))
	return sum
}

func (b *Booster) reasonToStop(last Vote) Stop {
	switch target := b.settings.TargetError; {
	case target != nil && last.TrainError <= *target:
		return StopTarget
	case last.Error == 0:
		return StopPerfect
	case len(b.votes) >= b.settings.Rounds:
		return StopRounds
	case len(b.used) == b.learner.Len():
		return StopExhausted
	}
	return ""
}

// startRound scales the weights to a sum of 1, and rounds them for the search.
func (b *Booster) startRound(sum float64) {
	const leastWeight = 1e-250 // a weight of zero could never grow again
	var total Tally
	for i, w := range b.weights {
		if w /= sum; w < leastWeight {
			w = leastWeight
		}
		b.weights[i] = w
		b.round.Weights[i] = int32(float64(w*kernel.Unit)+0.5) * int32(2*bit(b.positive[i])-1)
		total.Add(b.round.Weights[i])
	}
	b.round.Number++
	b.round.objective.Total = total
}
