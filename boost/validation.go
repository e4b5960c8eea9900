package boost

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gridboost/gridboost/boost/internal/digest"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

// validation follows the loss on held-out examples, which only rank 0 has. With more than two classes,
// a round is a turn of each.
type validation struct {
	labels  []int
	weights []float64 // sum to 1
	// add adds a stump's votes to each example's score.
	add   func(head Head, s Stump, scores []float64) error
	hash  string
	bytes int64

	scores       classScores
	latest, best validatedRound
	// sinceBest counts the rounds after the best. Workers ask for it while rank 0 applies results.
	sinceBest atomic.Int64
}

type validatedRound struct {
	stumps      int
	scale, loss float64
}

func newValidation(labels []int, weights []float64, classes int) (*validation, error) {
	v := &validation{labels: labels, weights: slices.Clone(weights), scores: newClassScores(classes, len(labels))}
	if weights == nil {
		v.weights = slices.Repeat([]float64{1}, len(labels))
	}
	sum := 0.0
	for _, weight := range v.weights {
		sum += weight
	}
	if sum == 0 {
		return nil, errors.New("the validation data has no example with any weight")
	}
	for i := range v.weights {
		v.weights[i] /= sum
	}
	v.latest.scale, v.bytes = defaultScale, 8*int64(len(labels))*int64(classes+4)
	return v, nil
}

// validation is nil without held-out images.
func (e *Examples) validation() (*validation, error) {
	held := e.Validation
	if held == nil {
		return nil, nil
	}
	if held.Width != e.Width || held.Height != e.Height || len(held.Pixels) != len(held.Positive)*e.Width*e.Height {
		return nil, fmt.Errorf("the validation data is not %d images of %dx%d", len(held.Positive), e.Width, e.Height)
	}
	labels := make([]int, len(held.Positive))
	for i, positive := range held.Positive {
		labels[i] = bit(positive)
	}
	v, err := newValidation(labels, nil, 2)
	if err != nil {
		return nil, err
	}
	v.hash, v.bytes = digest.Of(fmt.Append(nil, labels), held.Pixels), v.bytes+int64(len(held.Pixels))
	v.add = func(head Head, s Stump, scores []float64) error {
		votes, err := (&Model{Head: head, Stumps: []Stump{s}}).Score(held.Images)
		for i, vote := range votes {
			scores[i] += vote
		}
		return err
	}
	return v, nil
}

// validation is nil without held-out rows.
func (r *Rows) validation() (*validation, error) {
	held := r.Validation
	if held == nil {
		return nil, nil
	}
	if !slices.Equal(held.Classes, r.Classes) {
		return nil, errors.New("the validation data has other classes than the training data")
	}
	if _, err := held.check(); err != nil {
		return nil, fmt.Errorf("the validation data: %w", err)
	}
	v, err := newValidation(held.Labels, held.Weights, len(r.Classes))
	if err != nil {
		return nil, err
	}
	source, hash, err := held.hashedSource()
	if err != nil {
		return nil, err
	}
	for j, column := range held.Table.Columns {
		if len(column.Categories) == 0 { // The header does not tell a column of categories that are all missing.
			source.Table.Columns[j].Categories = column.Categories
		}
	}
	v.hash, v.bytes = hash, v.bytes+8*int64(len(held.Table.Cells))
	scorer := newTableScorer(source.Cells)
	v.add = func(_ Head, s Stump, scores []float64) error { return scorer.add(&s, scorer.all, scores) }
	return v, nil
}

func (v *validation) addStump(head Head, s Stump) error {
	return v.add(head, s, v.scores.of(head.classOf(&s), len(v.labels)))
}

// endRound returns the loss of the stumps so far, of which there are so many.
func (v *validation) endRound(stumps int) float64 {
	v.latest.stumps = stumps
	v.latest.scale, v.latest.loss = v.scores.calibrate(v.labels, v.weights, v.latest.scale)
	if v.best.stumps == 0 || v.latest.loss < v.best.loss {
		v.best = v.latest
		v.sinceBest.Store(0)
	} else {
		v.sinceBest.Add(1)
	}
	return v.latest.loss
}

// A job's plan follows from its results alone, so rank 0 cannot end it directly. Instead, the worker that has
// item 0 asks rank 0 how many rounds are left, and once there are none, it gives a result that stops every rank. A
// round or two may have begun by then. Rank 0 ignores their votes, so the model does not depend on timing.
const (
	wantRoundsLeft = 0xff // A table's requests start with other bytes.
	stopCandidate  = -2
)

// roundsLeft is for a job with patience.
func (v *validation) roundsLeft(patience int) int { return patience - int(v.sinceBest.Load()) }

func (v *validation) serve(patience int) []byte {
	return binary.AppendUvarint(nil, uint64(v.roundsLeft(patience)))
}

// outOfPatience is never true but on rank 0.
func (j *job) outOfPatience() bool {
	return j.settings.Patience > 0 && j.validation != nil && j.validation.roundsLeft(j.settings.Patience) == 0
}

// stopIfAsked returns the result of the items, or the one that stops the job.
func (j *job) stopIfAsked(items sched.Spans, result []byte) ([]byte, error) {
	hasFirst := func(span sched.Span) bool { return span.From == 0 && span.To > 0 }
	if j.settings.Patience == 0 || j.searches < j.askAt || !slices.ContainsFunc(items, hasFirst) {
		return result, nil
	}
	reply, err := j.fetch([]byte{wantRoundsLeft})
	left, _ := binary.Uvarint(reply)
	if j.askAt = j.searches + int(min(left, 1<<20)); err == nil && left == 0 {
		result = search.Split{Candidate: stopCandidate}.Encode(&j.results)
	}
	return result, err
}

func isStop(result []byte) bool {
	split, _ := search.DecodeSplit(result) // Whoever goes on to use a damaged result reports it.
	return split.Candidate == stopCandidate
}

// validate takes the votes from the first on, on rank 0.
func (j *job) validate(first int, endsRound bool) error {
	v := j.validation
	for round := first; round < len(j.votes); round++ {
		if err := v.addStump(j.data.head, j.stump(round)); err != nil {
			return farm.InputError{Err: fmt.Errorf("the validation data: %w", err)}
		}
	}
	if stumps := len(j.votes); endsRound && stumps > v.latest.stumps {
		j.votes[stumps-1].ValidationLoss = v.endRound(stumps)
	}
	return nil
}

// kept is the round that the model ends with.
func (v *validation) kept(patience int) validatedRound {
	if patience > 0 {
		return v.best
	}
	return v.latest
}
