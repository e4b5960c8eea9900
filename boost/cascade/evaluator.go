package cascade

import (
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/haarpool"
	"github.com/gridboost/gridboost/boost/internal/integral"
)

// evaluator is the plain twin of sweeper: it takes one window at a time, in the arithmetic of OpenCV's
// detector. It serves one goroutine.
type evaluator struct {
	*Cascade
	window *haarpool.Window
}

func newEvaluator(c *Cascade) *evaluator {
	return &evaluator{c, haarpool.NewWindow(c.Width, c.Height, c.family().traits().norm)}
}

// accepts reports whether a window passes the stages from one on.
func (e *evaluator) accepts(pixels []uint8, firstStage int) bool {
	fails := func(stage Stage) bool { return e.sum(stage) < float64(stage.Threshold-stageTolerance) }
	return e.load(pixels) && !slices.ContainsFunc(e.Stages[firstStage:], fails)
}

// load is false for a window that is rejected for its low contrast: a standard deviation of at most 10.
func (e *evaluator) load(pixels []uint8) bool {
	e.window.Load(pixels)
	area, scale := float64((e.Width-2)*(e.Height-2)), float64(e.window.Scale())
	return e.family().traits().norm == haar.None || scale > 0 && area*scale < 0.1
}

func (e *evaluator) sum(stage Stage) (sum float64) {
	for _, tree := range stage.Trees {
		at := e.child(&tree.Nodes[0])
		for at > 0 {
			at = e.child(&tree.Nodes[at])
		}
		sum += float64(tree.Leaves[-at])
	}
	return sum
}

func (e *evaluator) child(n *Node) int {
	if e.family().goesLeft(e, n) {
		return n.Left
	}
	return n.Right
}

func (e *evaluator) value(f Haar) (sum float32) {
	table := e.window.Integral(f.Tilted)
	for _, r := range f.Rects {
		corners := integral.Corners(r.X, r.Y, r.Width, r.Height, f.Tilted, e.Width+1)
		sum += float32(r.Weight * float32(integral.Sum(table, corners)))
	}
	return sum * e.window.Scale()
}
