package boost

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/haarpool"
)

// Model is a trained classifier. Its score is the sum of its stumps, and above 0 means the
// positive class.
type Model struct {
	Head
	Stumps []Stump `json:"stumps"`
}

// Head is what a model says besides its stumps.
type Head struct {
	// Format is the version of the file: 2 if there are trees, and else 1.
	Format int `json:"format"`
	// Window is the images' width and height. A model of a table has none.
	Window    [2]int             `json:"window,omitzero"`
	Normalize haar.Normalization `json:"normalize,omitempty"`
	// Classes names the negative and the positive class, or a table's three or more.
	Classes []string `json:"classes"`
	// Variant and Features say how it was trained, and play no part in scoring.
	Variant  Variant `json:"variant,omitempty"`
	Features string  `json:"features,omitempty"`
	// ProbabilityScale turns scores into log-odds. It is fitted on validation data, and zero means 2.
	ProbabilityScale float64 `json:"probability_scale,omitempty"`
}

// classOf is the index of the class whose score a stump adds to.
func (h Head) classOf(s *Stump) int {
	if s.Class == nil {
		return 1
	}
	return slices.Index(h.Classes, *s.Class)
}

// Nodes yields each stump, followed by its subtrees.
func (m *Model) Nodes() iter.Seq[*Stump] {
	return func(yield func(*Stump) bool) {
		var visit func(*Stump) bool
		visit = func(s *Stump) bool { return s == nil || yield(s) && visit(s.IfBelow) && visit(s.IfAbove) }
		for i := 0; i < len(m.Stumps) && visit(&m.Stumps[i]); i++ {
		}
	}
}

// Score returns the score of each image, which must have the size of the model's Window.
// Goroutines may share a model.
func (m *Model) Score(images haar.Images) ([]float64, error) {
	if m.IsTable() {
		return nil, errors.New("the model takes a table, not images")
	}
	if [2]int{images.Width, images.Height} != m.Window {
		return nil, fmt.Errorf("the images are %dx%d, but the model's window is %dx%d",
			images.Width, images.Height, m.Window[0], m.Window[1])
	}
	scores, window := make([]float64, images.Len()), haarpool.NewWindow(images.Width, images.Height, m.Normalize)
	for i := range scores {
		window.Load(images.At(i))
		for round := range m.Stumps {
			var vote float64
			for s := &m.Stumps[round]; s != nil; {
				vote, s = s.side(s.isBelow(window, images.Width))
			}
			scores[i] += vote
		}
	}
	return scores, nil
}
