package kernel

import (
	"sync"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

const (
	// span is the number of examples that are taken at a time, so that their part of a Combiner's table stays in the
	// second-level cache. A feature's codes for them fill a vector for each plane.
	span = simd.ScreenBatch
	// manyFeatures is the number from which it pays to code them span by span.
	manyFeatures = 3 * simd.TileWidth / 4
)

// column is one feature's codes outside a tile.
type column struct {
	binning
	words []uint32 // as from simd.ISA.Encode
}

func newColumn(planes simd.Planes, examples int) *column {
	return &column{words: make([]uint32, simd.Padded(examples)/simd.Block*int(planes))}
}

// coder is the working memory for coding features.
type coder struct {
	drawn  [simd.Draws][simd.Lanes]float32
	staged staging
	part   [max(span, simd.Draws)]float32

	// These are made when they are first needed.
	values  [simd.Lanes][]float32
	spare   [simd.StripWidth]*column
	located []simd.Located

	examples int
	planes   simd.Planes
}

// coders lets the garbage collector take the working memory between the rare rounds that need it.
var coders sync.Pool

func borrowCoder(planes simd.Planes, examples int) *coder {
	if c, found := coders.Get().(*coder); found && c.examples == examples && c.planes == planes {
		return c
	}
	return &coder{examples: examples, planes: planes}
}

func (c *coder) spareColumn(i int) *column {
	if c.spare[i] == nil {
		c.spare[i] = newColumn(c.planes, c.examples)
	}
	return c.spare[i]
}

// codeColumns chooses the bins of up to simd.Lanes features from the drawn examples, and codes all examples.
func (t *thread) codeColumns(c *coder, features []int32, columns []*column) {
	for lane, feature := range features {
		if c.values[lane] == nil {
			c.values[lane] = aligned[float32](simd.Padded(c.examples))
		}
		t.source.Values(int(feature), c.values[lane])
		for i, example := range t.round.drawn {
			c.drawn[i][lane] = c.values[lane][example]
		}
	}
	t.isa.SortLanes(&c.drawn)
	for lane, column := range columns {
		column.choose(c.planes, t.round.Loss, &c.drawn, lane)
		t.isa.Encode(column.words, 1, c.values[lane], column.edges[:c.planes.Bins()])
	}
	t.round.poll(t.number)
}

// codeBlock prepares a block as a tile, a few features at a time. It codes those that have no column in known.
func (t *thread) codeBlock(b *block, known map[int32]*column) {
	c := borrowCoder(b.form.planes(), t.source.Examples())
	defer coders.Put(c)
	b.tile = newTile(b)
	for first := 0; first < len(b.features); first += simd.StripWidth {
		var columns [simd.StripWidth]*column
		var featureList [simd.StripWidth]int32
		var columnList [simd.StripWidth]*column
		features, uncoded := featureList[:0], columnList[:0]
		for i, feature := range b.features[first:min(first+simd.StripWidth, len(b.features))] {
			if columns[i] = known[feature]; columns[i] == nil && feature >= 0 {
				columns[i] = c.spareColumn(i)
				features, uncoded = append(features, feature), append(uncoded, columns[i])
			}
		}
		for i := 0; i < len(features); i += simd.Lanes {
			end := min(i+simd.Lanes, len(features))
			t.codeColumns(c, features[i:end], uncoded[i:end])
		}
		t.storeColumns(c, b.tile, first, &columns)
	}
	b.tile.transposeAll(t.isa, c.examples)
	t.round.poll(t.number)
}

// storeColumns fills the slots from first on. Those without a column may get any codes.
func (t *thread) storeColumns(c *coder, tl *tile, first int, columns *[simd.StripWidth]*column) {
	for i, column := range columns {
		if column != nil {
			tl.setBins(first+i, &column.binning)
		}
	}
	for example := 0; example < c.examples; example += span {
		for i, column := range columns {
			if column != nil {
				c.staged.set(tl, i, column, example)
			}
		}
		c.staged.store(t.isa, tl, first, example, c.examples)
	}
}

// codeBySpan is codeBlock for many features of a Combiner. The drawn table has the round's drawn examples.
func (t *thread) codeBySpan(blocks []*block, known map[int32]*column, drawn *simd.Table) {
	c := borrowCoder(blocks[0].form.planes(), t.source.Examples())
	defer coders.Put(c)
	c.located = c.located[:0]
	var columns []*column
	for _, b := range blocks {
		b.tile = newTile(b)
		for _, feature := range b.features {
			var located simd.Located
			if columns = append(columns, known[feature]); known[feature] == nil && feature >= 0 {
				located = t.combiner.Table().Locate(t.combiner.Combination(int(feature)))
			}
			c.located = append(c.located, located)
		}
		for first := 0; !b.binned && first < len(b.features); first += simd.Lanes {
			t.chooseBins(c, b, first, columns[len(columns)-len(b.features):], drawn)
		}
		t.round.poll(t.number)
	}
	for example := 0; example < c.examples; example += span {
		at, values := 0, c.part[:min(span, simd.Padded(c.examples)-example)]
		for _, b := range blocks {
			for slot, feature := range b.features {
				if columns[at] != nil {
					c.staged.set(b.tile, slot%simd.StripWidth, columns[at], example)
				} else if feature >= 0 {
					words, stride := c.staged.wordsOf(b.tile, slot%simd.StripWidth)
					t.isa.Combine(values, &c.located[at], example)
					t.isa.Encode(words, stride, values, b.tile.tree(slot))
				}
				if at++; (slot+1)%simd.StripWidth == 0 || slot+1 == len(b.features) {
					c.staged.store(t.isa, b.tile, slot&^(simd.StripWidth-1), example, c.examples)
				}
			}
			b.tile.transpose(t.isa, example, c.examples)
			t.round.poll(t.number)
		}
	}
}

// chooseBins sets the bins of up to simd.Lanes slots. It is given the column of each of the block's, or nil.
func (t *thread) chooseBins(c *coder, b *block, first int, columns []*column, drawn *simd.Table) {
	features := b.features[first:min(first+simd.Lanes, len(b.features))]
	for lane, feature := range features {
		if columns[first+lane] == nil && feature >= 0 {
			located := drawn.Locate(t.combiner.Combination(int(feature)))
			t.isa.Combine(c.part[:simd.Draws], &located, 0)
			for i := range c.drawn {
				c.drawn[i][lane] = c.part[i]
			}
		}
	}
	t.isa.SortLanes(&c.drawn)
	var chosen binning
	for lane := range features {
		if column := columns[first+lane]; column != nil {
			chosen = column.binning
		} else {
			chosen.choose(c.planes, t.round.Loss, &c.drawn, lane)
		}
		b.tile.setBins(first+lane, &chosen)
	}
}
