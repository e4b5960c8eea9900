package boost

import (
	"cmp"
	"math"

	"github.com/gridboost/gridboost/boost/internal/portable"
	"github.com/gridboost/gridboost/boost/table"
)

// defaultScale follows from AdaBoost's score being an estimate of half the log-odds.
const defaultScale = 2

// classScores has each class's score of each example. Of two classes, the first has zeros. Of more, one
// without stumps has none.
type classScores [][]float64

func newClassScores(classes, examples int) classScores {
	if classes == 2 {
		return classScores{make([]float64, examples), make([]float64, examples)}
	}
	return make(classScores, classes)
}

// of returns a class's scores, which begin as zeros.
func (c classScores) of(class, examples int) []float64 {
	if c[class] == nil {
		c[class] = make([]float64, examples)
	}
	return c[class]
}

// softmax fills p with the probability of each class for one example.
func (c classScores) softmax(p []float64, example int, scale float64) {
	const leastExponent = -700
	top, sum := math.Inf(-1), 0.0
	for _, scores := range c {
		if scores != nil {
			top = max(top, scores[example])
		}
	}
	for class, scores := range c {
		switch {
		case math.IsInf(top, -1), scores != nil && scores[example] == top:
			p[class] = 1
		case scores == nil:
			p[class] = 0
		default:
			p[class] = portable.Exp(max(scale*(scores[example]-top), leastExponent))
		}
		sum += p[class]
	}
	for class := range p {
		p[class] /= sum
	}
}

// Probabilities returns the probability of each class for each row, given a table as Predict takes it.
func (m *Model) Probabilities(t *table.Table) ([][]float64, error) {
	scores, err := m.scoreTable(t)
	if err != nil {
		return nil, err
	}
	rows := make([][]float64, t.Rows)
	for i := range rows {
		rows[i] = make([]float64, len(m.Classes))
		scores.softmax(rows[i], i, cmp.Or(m.ProbabilityScale, defaultScale))
	}
	return rows, nil
}

// ProbabilitiesOf turns the score of a model of two classes into their probabilities.
func (m *Model) ProbabilitiesOf(score float64) []float64 {
	p := make([]float64, 2)
	classScores{{0}, {score}}.softmax(p, 0, cmp.Or(m.ProbabilityScale, defaultScale))
	return p
}

// LogLoss is the loss of an example whose true class is given this probability. It is at most that of 1e-15.
func LogLoss(probability float64) float64 { return 0 - portable.Log(max(probability, 1e-15)) }

// calibrate finds the scale with the least log loss by Newton's method, from a guess, and returns it with that loss.
// This is temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017). The weights sum to 1.
func (c classScores) calibrate(labels []int, weights []float64, guess float64) (scale, loss float64) {
	const steps, tolerance, leastScale = 60, 1e-3, 1e-6
	low, high := 0.0, math.Inf(1)
	for range steps {
		var slope, curvature float64
		scale = guess
		if loss, slope, curvature = c.lossAt(labels, weights, scale); slope == 0 {
			break
		} else if slope < 0 {
			low = scale
		} else {
			high = scale
		}
		if guess = min(scale-slope/curvature, 4*scale); guess <= low || guess >= high {
			guess = (low + high) / 2
		}
		if guess = max(guess, leastScale); math.Abs(guess-scale) <= tolerance*scale {
			break
		}
	}
	return scale, loss
}

// lossAt returns the log loss and two derivatives by the scale. Those are for labels that are doubted a little, as in
// Platt's method, so that the best scale is finite even if no example is wrong. Each product is rounded
// by a conversion, as a fused multiply-add would give other bits.
func (c classScores) lossAt(labels []int, weights []float64, scale float64) (loss, slope, curvature float64) {
	p, doubt := make([]float64, len(c)), 1/float64(len(labels)+2)
	for i, label := range labels {
		c.softmax(p, i, scale)
		if loss += float64(weights[i] * LogLoss(p[label])); c[label] == nil {
			continue
		}
		var mean, square, plainMean, classes float64 // of the scores less that of the true class
		for class, scores := range c {
			if scores != nil {
				d := scores[i] - c[label][i]
				mean, square = mean+float64(p[class]*d), square+float64(p[class]*d*d)
				plainMean, classes = plainMean+d, classes+1
			}
		}
		slope += float64(weights[i] * (mean - float64(doubt*plainMean)/max(classes-1, 1)))
		curvature += float64(weights[i] * max(square-float64(mean*mean), 0))
	}
	return loss, slope, curvature
}
