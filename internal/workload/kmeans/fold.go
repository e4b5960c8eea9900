package kmeans

import (
	"github.com/gridboost/gridboost/internal/workload/kmeans/nearest"
	"github.com/gridboost/gridboost/internal/workload/rows"
)

// finder is a nearest.Finder for whatever type the rows have.
type finder interface {
	// each labels a block's rows, a few at a time. The other methods are about the rows that visit is given.
	each(b *rows.Block, visit func(first int, labels []int32)) error
	// squares adds up the rows' squared distances from the first centre.
	squares(b *rows.Block) float64
	AddTo(sums *nearest.Table)
	Distances() []float64
}

type finderOf[T nearest.Value] struct {
	*nearest.Finder[T]
	matrix *rows.Matrix
	values func(*rows.Block) []T
}

func newFinder(m *rows.Matrix, c *nearest.Centres) finder {
	switch m.Type {
	case rows.Uint8:
		return finderOf[uint8]{nearest.NewFinder[uint8](c), m, func(b *rows.Block) []uint8 { return b.Uint8 }}
	case rows.Float32:
		return finderOf[float32]{nearest.NewFinder[float32](c), m, func(b *rows.Block) []float32 { return b.Float32 }}
	}
	return finderOf[float64]{nearest.NewFinder[float64](c), m, func(b *rows.Block) []float64 { return b.Float64 }}
}

func (f finderOf[T]) each(b *rows.Block, visit func(first int, labels []int32)) error {
	for first, rest := 0, f.values(b); len(rest) > 0; first += nearest.BlockRows {
		rest = f.Take(rest)
		labels := f.Assign()
		if labels == nil {
			if err := b.Check(); err != nil {
				return err
			}
			return tooLarge(f.matrix)
		}
		visit(first, labels)
	}
	return nil
}

func (f finderOf[T]) squares(b *rows.Block) (total float64) {
	for rest := f.values(b); len(rest) > 0; {
		rest = f.Take(rest)
		total += sum(f.Distances())
	}
	return total
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func (l *lloyd) Folder() rows.Fold {
	f := newFinder(l.matrix, l.prepared())
	switch l.step {
	case moving:
		return l.addRows(f)
	case refilling:
		return func(object []float64, b *rows.Block) error { return outliers{object, b.Columns}.find(f, b) }
	}
	return func(object []float64, b *rows.Block) error {
		t := l.split(object)
		return f.each(b, func(_ int, labels []int32) {
			t.count(labels)
			*t.squares += sum(f.Distances())
		})
	}
}

func (t totals) count(labels []int32) {
	for _, label := range labels {
		t.counts[label]++
	}
}

func (l *lloyd) addRows(f finder) rows.Fold {
	var fromOrigin finder
	if l.iterations == 0 {
		fromOrigin = newFinder(l.matrix, nearest.Prepare(l.origin, l.origin, l.isa))
	}
	sums := nearest.NewTable(l.clusters(), l.matrix.Columns)
	return func(object []float64, b *rows.Block) error {
		t := l.split(object)
		sums.Clear()
		err := f.each(b, func(_ int, labels []int32) {
			t.count(labels)
			f.AddTo(sums)
		})
		for c := range t.counts {
			copy(t.sums[c*b.Columns:], sums.Line(c))
		}
		if fromOrigin != nil {
			*t.squares = fromOrigin.squares(b)
		}
		return err
	}
}
