package boost

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/passes"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/internal/sys/slab"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// Vote is the outcome of one round.
type Vote struct {
	// Node is the stump, or the root of the tree.
	Node
	// Deeper has the tree's nodes from 1 on.
	Deeper []Node
	// Error is the split's weighted error in its round.
	Error float64
	// TrainError is the share of examples that all votes so far get wrong together.
	TrainError float64
	// ValidationLoss is the log loss of all votes so far on the validation data, with calibrated probabilities.
	// It is 0 without such data, and until each class has had its turn in the round.
	ValidationLoss float64
}

// Booster is AdaBoost as a farm.Job. Every rank makes its own in farm.App's Open, and updates its
// weights from each round's winner. After farm.Run, read the outcome from Votes, Scores and Stop.
type Booster struct {
	// These fields are fixed before the first round.
	learner  Learner
	searcher search.Searcher // the learner, if it is built in
	fetcher  search.Fetcher  // the searcher, if it is one
	settings Settings
	order    shuffle
	// siblings, if set, lists the candidates that leave the pool together with one.
	siblings func(candidate int) []int32
	// continueIfPerfect takes a perfect stump out of the pool and goes on, instead of stopping.
	continueIfPerfect bool

	// These follow from the winners so far, and so are the same on every rank. The weights sum to 1.
	examples        passes.Examples
	minWeight       float64 // lighter examples are trimmed
	tree            tree
	atRoot          []int32 // the round's weights in the search for the tree's root
	aboveIsPositive bool    // at the root, by the integer weights
	round           Round
	votes           []Vote
	stop            Stop
	used            map[int32]bool // candidates that have left the pool

	// These are working memory.
	sides      []bool // as a Learner that is not built in gives them
	masses     []mass // by leaf
	leafVotes  []float64
	candidates []int32
	listed     sched.Spans // the items of the candidates
	listedUsed int         // the size of used when they were listed
	results    slab.Slab[byte]
}

const (
	// grain is the number of features that the kernel prepares side by side.
	grain = 16
	// A round's passes over the examples take about as long as pruning this many features.
	overhead = 160
)

// NewBooster starts with equal weights. Positive has the label of each example, and both classes
// must be among them.
func NewBooster(learner Learner, positive []bool, settings Settings) (*Booster, error) {
	settings, err := settings.WithDefaults()
	if err = cmp.Or(err, search.CheckSize(len(positive), learner.Len())); err != nil {
		return nil, err
	}
	if !slices.Contains(positive, true) || !slices.Contains(positive, false) {
		return nil, errors.New("training needs examples of both classes")
	}
	n := len(positive)
	b := &Booster{learner: learner, settings: settings, order: newShuffle(learner.Len()), used: map[int32]bool{}}
	b.round.Weights = make([]int32, n)
	b.round.objective.Loss, _ = search.LossNamed(string(settings.Variant))
	b.examples = passes.Examples{
		Positive: passes.NewBits(n), Below: passes.NewBits(n),
		Weights: slices.Repeat([]float64{1}, n), Rounded: b.round.Weights, Scores: make([]float64, n),
	}
	for i, is := range positive {
		b.examples.Positive.AddIf(i, is)
	}
	if b.searcher, _ = learner.(search.Searcher); b.searcher != nil {
		b.examples.ISA = b.searcher.Passes()
	} else {
		b.examples.ISA, b.sides = passes.For(simd.Available()[0]), make([]bool, n)
	}
	if settings.Depth > 1 {
		b.tree.leaves = make([]int32, n)
	}
	b.normalize(float64(n))
	b.startSearch()
	return b, nil
}

// Votes returns the outcome of each round so far. The caller must not change them.
func (b *Booster) Votes() []Vote { return b.votes }

// Scores returns each example's sum of the votes so far. The caller must not change them.
func (b *Booster) Scores() []float64 { return b.examples.Scores }

// Counts implements farm.Counter.
func (b *Booster) Counts() map[string]int64 {
	if pruner, prunes := b.learner.(interface{ Survivors() int }); prunes {
		return map[string]int64{"survivors": int64(pruner.Survivors())}
	}
	return nil
}

// Stop is empty until training has ended.
func (b *Booster) Stop() Stop { return b.stop }

// Plan implements farm.Job.
func (b *Booster) Plan() farm.Plan {
	plan := farm.Plan{Done: b.stop != "", Items: b.learner.Len(), Same: b.round.Number > 1, Keep: true}
	if b.searcher != nil {
		plan.Grain, plan.Overhead = grain, overhead
	}
	if b.settings.TargetError == nil && b.settings.Patience == 0 {
		plan.RoundsLeft = b.settings.Rounds - len(b.votes)
	}
	return plan
}

// Work implements farm.Job.
func (b *Booster) Work(items sched.Spans) ([]byte, error) {
	split, err := b.learner.Search(&b.round, b.candidatesOf(items))
	if !b.round.Better(split, NoSplit) {
		split = NoSplit
	}
	return search.Split(split).Encode(&b.results), err
}

// PrepareItems is farm.Preparer's Prepare for the jobs of this module. It does nothing for other Learners,
// which prepare as they search, and that is why a Booster is not a Preparer itself.
func (b *Booster) PrepareItems(items sched.Spans) {
	if b.searcher != nil {
		b.searcher.Prepare(b.round.Number, b.round.Weights, b.candidatesOf(items))
	}
}

// candidatesOf lists the items' candidates that are still in the pool. Only a built-in learner
// is known to leave the list as it is, so that it can serve again.
func (b *Booster) candidatesOf(items sched.Spans) []int32 {
	if b.searcher != nil && len(b.used) == b.listedUsed && slices.Equal(items, b.listed) {
		return b.candidates
	}
	b.listed, b.listedUsed = append(b.listed[:0], items...), len(b.used)
	b.candidates = b.order.appendAll(b.candidates[:0], items)
	if len(b.used) > 0 {
		b.candidates = slices.DeleteFunc(b.candidates, func(c int32) bool { return b.used[c] })
	}
	return b.candidates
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
	if err := b.findSides(split); err != nil {
		return err
	}
	var masses [2][2]float64
	var below Tally
	if b.tree.leaves == nil {
		masses, below = b.examples.Weigh()
	} else {
		below = b.examples.TallyBelow() // A tree's leaves are weighed once it has grown.
	}
	if below != split.Below {
		return fmt.Errorf("candidate %d does not split the examples as its search said", split.Candidate)
	}
	if total, side := b.round.objective.Total, split.Below; len(b.tree.nodes) == 0 {
		b.aboveIsPositive = side.Pos+total.Neg-side.Neg <= side.Neg+total.Pos-side.Pos
	}
	if split, err = b.stored(split); err != nil {
		return err
	}
	if len(b.tree.nodes) == 0 && b.tree.leaves != nil {
		b.atRoot = append(b.atRoot[:0], b.round.Weights...)
	}
	b.tree.grow(split, b.examples.Below, &b.round, b.settings.Depth)
	if b.settings.NoReuse {
		b.retire(split)
	}
	if len(b.tree.pending) == 0 {
		b.vote(&masses)
	}
	b.startSearch()
	return nil
}

// stored returns a split that has been applied, without the sides that a Fetcher sends along with its rule.
func (b *Booster) stored(split Split) (Split, error) {
	if b.fetcher == nil {
		return split, nil
	}
	stored, err := b.fetcher.Stored(search.Split(split))
	return Split(stored), err
}

// retire takes a split's candidate out of the pool.
func (b *Booster) retire(split Split) {
	if split.Candidate < 0 {
		return
	}
	candidates := []int32{int32(split.Candidate)}
	if b.siblings != nil {
		candidates = b.siblings(split.Candidate)
	}
	for _, candidate := range candidates {
		b.used[candidate] = true
	}
	b.learner.Release(candidates)
}

// findSides fills b.examples.Below.
func (b *Booster) findSides(split Split) error {
	clear(b.examples.Below)
	switch {
	case split.Candidate >= b.learner.Len():
		return fmt.Errorf("candidate %d is not in the pool of %d", split.Candidate, b.learner.Len())
	case split.Candidate < 0:
		return nil
	case b.searcher != nil:
		return b.searcher.Divide(search.Split(split), b.examples.Below)
	}
	clear(b.sides)
	err := b.learner.Sides(split, b.sides)
	for i, below := range b.sides {
		b.examples.Below.AddIf(i, below)
	}
	return err
}

// vote ends a round with the finished tree. It is given the weight on each side of the latest split.
func (b *Booster) vote(sides *[2][2]float64) {
	b.weighLeaves(sides)
	b.leafVotes = b.settings.Variant.appendVotes(b.leafVotes[:0], b.masses, b.aboveIsPositive, len(b.round.Weights))
	votes := b.leafVotes
	if b.tree.nodes[0].Split.Candidate < 0 {
		votes[0] = votes[1]
	}
	for leaf := range votes {
		votes[leaf] *= b.settings.rate()
	}
	var vote Vote
	vote.Node, vote.Deeper = b.tree.finish(votes)
	if !slices.ContainsFunc(votes, func(vote float64) bool { return math.Abs(vote) >= minVote }) {
		b.stop = StopChance
		return
	}
	vote.TrainError = b.reweigh(votes)
	for leaf, m := range b.masses {
		vote.Error += m.mistakes(votes[leaf])
	}
	b.votes = append(b.votes, vote)
	if vote.Error == 0 && b.continueIfPerfect {
		b.retire(vote.Split)
	}
	b.stop = b.reasonToStop(vote)
}

func (b *Booster) reasonToStop(last Vote) Stop {
	switch target := b.settings.TargetError; {
	case target != nil && last.TrainError <= *target:
		return StopTarget
	case last.Error == 0 && !b.continueIfPerfect && b.settings.rate() == 1:
		return StopPerfect
	case len(b.votes) >= b.settings.Rounds:
		return StopRounds
	case len(b.used) == b.learner.Len():
		return StopExhausted
	}
	return ""
}
