package e2e_test

import (
	"math"
	"slices"
	"testing"
)

// plainModel scores model.json as docs/formats.md describes it, and shares no code with the product.
type plainModel struct {
	Normalize string
	Stumps    []plainStump
}

type plainStump struct {
	Feature                        struct{ Rects [][5]int }
	Threshold, Below, Above, Error float64
}

func (m plainModel) vote(s plainStump, set images, i int) float64 {
	sums := func(left, top, width, height int) (sum, squares int) {
		for y := top; y < top+height; y++ {
			for _, pixel := range set.at(i)[y*set.width+left:][:width] {
				sum, squares = sum+int(pixel), squares+int(pixel)*int(pixel)
			}
		}
		return sum, squares
	}
	total := 0
	for _, r := range s.Feature.Rects {
		sum, _ := sums(r[0], r[1], r[2], r[3])
		total += r[4] * sum
	}
	value := float32(total)
	if m.Normalize == "variance" {
		sum, squares := sums(1, 1, set.width-2, set.height-2)
		scale := float32(0)
		if spread := (set.width-2)*(set.height-2)*squares - sum*sum; spread > 0 {
			scale = float32(1 / math.Sqrt(float64(spread)))
		}
		value *= scale
	}
	if float64(value) < s.Threshold {
		return s.Below
	}
	return s.Above
}

// replay returns each round's weights, one row after another, and its stump's error under them.
// It fails the test where the model states another error.
func (m plainModel) replay(t *testing.T, set images) (rows, errors []float64) {
	t.Helper()
	weights := slices.Repeat([]float64{1 / float64(len(set.labels))}, len(set.labels))
	for round, stump := range m.Stumps {
		rows = append(rows, weights...)
		var wrong, sum float64
		for i, label := range set.labels {
			margin := m.vote(stump, set, i) * (2*float64(label) - 1)
			if margin < 0 {
				wrong += weights[i]
			}
			weights[i] *= math.Exp(-margin)
			sum += weights[i]
		}
		for i := range weights {
			weights[i] /= sum
		}
		if errors = append(errors, wrong); math.Abs(wrong-stump.Error) > 1e-9 {
			t.Errorf("round %d: the stump's error is %v, but the model says %v", round+1, wrong, stump.Error)
		}
	}
	return rows, errors
}
