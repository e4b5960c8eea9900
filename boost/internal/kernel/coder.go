package kernel

import (
	"sync"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// column is one slot's codes outside a tile.
type column struct {
	edges simd.Edges
	skip  uint32       // as in simd.BinBounds
	words []simd.Words // one for each simd.Block of examples
}

func newColumns(slots, examples int) []column {
	blocks := simd.Padded(examples) / simd.Block
	columns, words := make([]column, slots), make([]simd.Words, slots*blocks)
	for i := range columns {
		columns[i].words = words[i*blocks:][:blocks]
	}
	return columns
}

// coder is the working memory for coding simd.Lanes features at a time.
type coder struct {
	drawn    [simd.Draws][simd.Lanes]float32
	values   [simd.Lanes][]float32
	spare    []column // simd.Lanes of them
	queue    []codingTask
	examples int
}

type codingTask struct {
	feature int32
	columns []column
}

// coders lets the garbage collector take the working memory between the rare rounds that need it.
var coders sync.Pool

func borrowCoder(examples int) *coder {
	if c, found := coders.Get().(*coder); found && c.examples == examples {
		return c
	}
	c := &coder{spare: newColumns(simd.Lanes, examples), examples: examples}
	for lane := range c.values {
		c.values[lane] = aligned[float32](simd.Padded(examples))
	}
	return c
}

// enqueue names one of up to simd.Lanes features, and where its codes go.
func (c *coder) enqueue(feature int32, columns []column) {
	c.queue = append(c.queue, codingTask{feature, columns})
}

// codeQueued chooses the queued features' bins from the drawn examples, and codes all examples.
func (t *thread) codeQueued(c *coder, drawn *[simd.Draws]int32) {
	if len(c.queue) == 0 {
		return
	}
	for lane, task := range c.queue {
		values := c.values[lane]
		t.source.Values(int(task.feature), values)
		for i, example := range drawn {
			c.drawn[i][lane] = values[example]
		}
	}
	t.isa.SortLanes(&c.drawn)
	for lane, task := range c.queue {
		if len(task.columns) == 1 {
			task.columns[0].setEdges(t.round.Loss, &c.drawn, lane)
		} else {
			setFineEdges(&task.columns[0], &task.columns[1], t.round.Loss, &c.drawn, lane)
		}
		for i := range task.columns {
			t.isa.Encode(task.columns[i].words, c.values[lane], &task.columns[i].edges)
		}
	}
	clear(c.queue)
	c.queue = c.queue[:0]
	t.round.poll(t.number)
}

// quantiles gives the edges' ranks among simd.Draws sorted values. A bound is loose by a bin's
// weight, which matters most in the middle for Error and at the ends for the other losses.
var quantiles = [...][simd.Bins]int{
	simd.Error:   {0, 44, 78, 110, 140, 170, 199, 228, 256, 284, 313, 342, 372, 402, 434, 468},
	simd.Squared: {0, 12, 34, 64, 99, 136, 175, 215, 256, 297, 337, 376, 413, 448, 478, 500},
	simd.Root:    {0, 10, 30, 59, 94, 132, 172, 214, 256, 298, 340, 380, 418, 453, 482, 502},
}

// drawnExamples picks the examples from which quantiles are estimated: half from each class,
// by weight, because boosting soon gives the classes about equal weight.
func (r *round) drawnExamples() *[simd.Draws]int32 {
	if r.drawn != nil {
		return r.drawn
	}
	const half = simd.Draws / 2
	var drawn [simd.Draws]int32
	var seen Tally
	var pos, neg int64
	for i, w := range r.weights {
		seen.Add(w)
		for ; pos < half && 2*half*seen.Pos > (2*pos+1)*r.Total.Pos; pos++ {
			drawn[pos] = int32(i)
		}
		for ; neg < half && 2*half*seen.Neg > (2*neg+1)*r.Total.Neg; neg++ {
			drawn[half+neg] = int32(i)
		}
	}
	r.drawn = &drawn
	return r.drawn
}

func (c *column) setEdges(loss simd.Loss, sorted *[simd.Draws][simd.Lanes]float32, lane int) {
	for bin, rank := range quantiles[loss] {
		c.edges[bin] = sorted[rank][lane]
	}
	c.skip = separate(c.edges[:])
}

// setFineEdges gives one slot the lower half of the bins and the next the upper half. Each has
// the other's half as one more bin, which it skips.
func setFineEdges(lower, upper *column, loss simd.Loss, sorted *[simd.Draws][simd.Lanes]float32, lane int) {
	const half = simd.Bins - 1
	var edges [2 * half]float32
	for bin := range edges {
		at, beyond := bin*simd.Bins/len(edges), bin*simd.Bins%len(edges)
		from, to := quantiles[loss][at], simd.Draws
		if at+1 < simd.Bins {
			to = quantiles[loss][at+1]
		}
		edges[bin] = sorted[from+(to-from)*beyond/len(edges)][lane]
	}
	skip := separate(edges[:])
	copy(lower.edges[:], edges[:])
	copy(upper.edges[:], edges[half-1:])
	upper.edges[0] = -infinity
	lower.skip, upper.skip = skip|1<<(31-half), skip<<(half-1)|1<<31
}
