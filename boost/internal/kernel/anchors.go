package kernel

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// anchors spare most scans of the sorted form under the loss Error, where weights change slowly.
//
// One round's weights are the anchor. Its scan cuts each feature's ranks into simd.Bins equal bins, and keeps the
// lowest and the highest prefix sum of signed weight in each. Later weights are the anchor plus a change, whose
// rises and falls are counted by bin in tiles, as if they were two classes. Invariants:
//   - A prefix sum inside a bin is at most the anchor's highest, plus the rises up to the bin's end, less the falls
//     before its start, plus their slack. It is at least the lowest, widened the other way.
//   - That holds for any anchor, however old. A block's ranges are used only with the anchor that they were made for.
type anchors struct {
	weights []int32
	// number counts the anchors from 1.
	number int
	// change has the weights less the anchor.
	change round
	approx approximation
	store  *store
	tiles  []anchorTile
	// regret is the seconds that searching survivors has taken since the anchor.
	regret float64
}

// anchorTile has the bins of some sorted blocks.
type anchorTile struct {
	*block
	sorted []*block
}

// ranges are the prefix sums of a sorted block under one anchor.
type ranges struct {
	number          int
	lowest, highest [simd.Bins][simd.Lanes]int32
}

// sortedUse is how a search treats the sorted blocks that have ranges.
type sortedUse int

const (
	scanned  sortedUse = iota
	renewed            // They are scanned for a new anchor.
	anchored           // They have their bounds already, if their ranges are current.
)

// useAnchors precedes a round's first search in the sorted form.
func (s *Searcher) useAnchors() sortedUse {
	if s.anchors == nil {
		n := len(s.round.weights)
		s.anchors = &anchors{store: newStore(coarsest, n, 0), change: round{isa: s.round.isa}}
		s.anchors.change.weights = aligned[int32](n + simd.Lanes)[:n]
	}
	a := s.anchors
	scanning := s.fallback.scanTime * float64(len(s.store.places))
	if len(a.tiles) > 0 && a.regret < scanning && a.setChange(s.round.weights) {
		parallel.While(len(s.threads), len(a.tiles), s.anchorNth)
		if s.anchoredSurvivors()*s.fallback.refineTime < scanning {
			return anchored
		}
	}
	a.weights, a.number, a.regret = append(a.weights[:0], s.round.weights...), a.number+1, 0
	s.addAnchorTiles()
	return renewed
}

// setChange reports whether the change is small enough to be of use.
func (a *anchors) setChange(weights []int32) bool {
	a.change.Total = Tally{}
	for i, w := range weights {
		change := int64(w) - int64(a.weights[i])
		a.change.weights[i] = int32(change)
		a.change.Total.Pos, a.change.Total.Neg = a.change.Total.Pos+max(change, 0), a.change.Total.Neg-min(change, 0)
	}
	total := a.change.Total.Pos + a.change.Total.Neg
	if total > Unit {
		return false
	}
	a.approx.looseness = min(firstLooseness*Unit/float64(total+1), 0.1)
	a.approx.advance(&a.change, coarsest.planes(), true)
	return true
}

// anchoredSurvivors searches the most promising feature, and counts those that are not ruled out then.
func (s *Searcher) anchoredSurvivors() (survivors float64) {
	least, feature := infinity, int32(-1)
	current := func(b *block) bool { return b.ranges != nil && b.ranges.number == s.anchors.number }
	for _, b := range s.store.wanted {
		for _, index := range b.wanted {
			if current(b) && b.bounds[index] < least {
				least, feature = b.bounds[index], b.features[index]
			}
		}
	}
	if feature >= 0 {
		s.threads[0].refine(int(feature))
	}
	for _, b := range s.store.wanted {
		for _, index := range b.wanted {
			if current(b) && b.bounds[index] <= s.round.limit() {
				survivors++
			}
		}
	}
	return survivors
}

// addAnchorTiles codes the ranks of the blocks that are in no tile, as far as the budget allows.
func (s *Searcher) addAnchorTiles() {
	a, st := s.anchors, s.store
	a.tiles = slices.DeleteFunc(a.tiles, func(tl anchorTile) bool {
		unused := !slices.ContainsFunc(tl.sorted, func(b *block) bool { return b.live > 0 })
		if unused {
			a.store.drop(tl.block)
		}
		return unused
	})
	left := slices.DeleteFunc(slices.Clone(st.blocks), func(b *block) bool { return b == nil || b.ranges != nil })
	old := len(a.tiles)
	for a.store.spare, st.spare = a.store.spare+st.spare, 0; len(left) > 0; {
		b := a.store.reserve(coarsest.slotsFor(len(left) * simd.Lanes))
		if b == nil {
			break
		}
		count := min(len(left), len(b.bounds)/simd.Lanes)
		a.tiles, left = append(a.tiles, anchorTile{b, left[:count]}), left[count:]
	}
	a.store.spare, st.spare = 0, a.store.spare
	parallel.For(len(s.threads), len(a.tiles)-old, func(thread, i int) { s.threads[thread].codeRanks(a.tiles[old+i]) })
}

func binStart(bin, examples int) int { return bin * examples / simd.Bins }

func (t *thread) codeRanks(tl anchorTile) {
	c := borrowCoder(coarsest.planes(), t.source.Examples())
	defer coders.Put(c)
	tree, ranks := make(simd.Tree, simd.Bins), make([]float32, simd.Padded(c.examples))
	for bin := range tree {
		*tree.Edge(bin) = float32(binStart(bin, c.examples))
	}
	tl.tile = newTile(tl.block)
	const blocksAtOnce = simd.StripWidth / simd.Lanes
	for first := 0; first < len(tl.sorted); first += blocksAtOnce {
		var columns [simd.StripWidth]*column
		for i, b := range tl.sorted[first:min(first+blocksAtOnce, len(tl.sorted))] {
			for lane := range b.features {
				slot := i*simd.Lanes + lane
				columns[slot] = c.spareColumn(slot)
				b.orders.Ranks(ranks, lane)
				t.isa.Encode(columns[slot].words, 1, ranks, tree)
			}
			b.ranges = new(ranges)
		}
		t.storeColumns(c, tl.tile, first*simd.Lanes, &columns)
		t.round.poll(t.number)
	}
	tl.tile.transposeAll(t.isa, c.examples)
}

// renewRanges is scanBlock for a new anchor, which is the round's weights.
func (t *thread) renewRanges(b *block, number int) {
	r, examples := b.ranges, len(t.round.weights)
	var before, lowest, highest [simd.Lanes]int32
	var p simd.Prefixes
	for bin := range simd.Bins {
		t.isa.Prefixes(&p, b.orders, t.round.weights, binStart(bin, examples), binStart(bin+1, examples))
		for lane, sum := range before {
			r.lowest[bin][lane], r.highest[bin][lane] = sum+p.Lowest[lane], sum+p.Highest[lane]
			lowest[lane], highest[lane] = min(lowest[lane], sum+p.Lowest[lane]), max(highest[lane], sum+p.Highest[lane])
			before[lane] += p.Sum[lane]
		}
	}
	r.number = number
	for lane := range lowest {
		b.bounds[lane] = t.round.errorWithin(float64(lowest[lane]), float64(highest[lane]))
	}
}

// errorWithin is the least Error of a cut whose prefix sum lies in a range.
func (o Objective) errorWithin(lowest, highest float64) float32 {
	return float32(max(0, min(float64(o.Total.Neg)+lowest, float64(o.Total.Pos)-highest)))
}

// boundByAnchor bounds the sorted blocks of the ith tile.
func (s *Searcher) boundByAnchor(thread, i int) bool {
	t, a := s.threads[thread], s.anchors
	tl, slack := a.tiles[i], &a.approx.slack
	t.updateSums(tl.tile, &a.approx)
	// These cover the tiles' slack, and the rounding of the sums below.
	net := float64(a.change.Total.Pos - a.change.Total.Neg)
	up, down := net+float64(slack.Over[0]+slack.Under[1])+margin, net-float64(slack.Under[0]+slack.Over[1])-margin
	for group, b := range tl.sorted {
		rises, falls := &tl.tile.sums[group][0], &tl.tile.sums[group][1]
		for lane := range b.features {
			risesFrom, fallsFrom := float32(a.change.Total.Pos), float32(a.change.Total.Neg)
			lowest, highest := int64(Unit*4), int64(-Unit*4)
			for bin := range simd.Bins {
				risesAfter, fallsAfter := rises[bin][lane], falls[bin][lane]
				lowest = min(lowest, int64(b.ranges.lowest[bin][lane])+int64(fallsAfter-risesFrom))
				highest = max(highest, int64(b.ranges.highest[bin][lane])+int64(fallsFrom-risesAfter))
				risesFrom, fallsFrom = risesAfter, fallsAfter
			}
			b.bounds[lane] = t.round.errorWithin(float64(lowest)+down, float64(highest)+up)
		}
	}
	s.round.poll(thread)
	return true
}

// boundSorted bounds a sorted block as the search's use of anchors says.
func (s *Searcher) boundSorted(t *thread, b *block) {
	switch {
	case b.ranges != nil && s.sortedUse == renewed:
		t.renewRanges(b, s.anchors.number)
	case b.ranges == nil || s.sortedUse == scanned || b.ranges.number != s.anchors.number:
		t.scanBlock(b)
	}
}
