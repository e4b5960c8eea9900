package haarpool

import (
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
)

// normalizedPool implements search.ImagePool.
type normalizedPool struct {
	*Pool
	norm haar.Normalization
}

// New returns the Haar features of a window.
func New(set string, norm haar.Normalization, width, height int) (search.ImagePool, error) {
	if err := haar.CheckWindow(width, height, norm); err != nil {
		return nil, err
	}
	pool, err := NewPool(set, width, height)
	if err != nil {
		return nil, err
	}
	return normalizedPool{pool, norm}, search.CheckSize(0, pool.size)
}

func (p normalizedPool) Normalization() haar.Normalization { return p.norm }

func (p normalizedPool) Demand(images int) search.Demand {
	shared := simd.TableBytes(p.corners(), images) + int64(images)*int64(p.width*p.height)
	return search.Demand{Examples: images, Features: p.size, Shared: shared, Measure: kernel.Measure}
}

func (p normalizedPool) Bind(images haar.Images, isa simd.ISA, alloc search.Alloc) (search.Family, error) {
	return NewBank(p.Pool, images, p.norm, isa, alloc)
}

// NewSearcher implements search.Family.
func (b *Bank) NewSearcher(opts kernel.Options) search.Searcher { return search.NewThresholds(b, opts) }

// Stump implements search.Family.
func (b *Bank) Stump(split search.Split) search.Stump {
	i := max(split.Candidate, 0)
	return search.Stump{Rects: b.pool.Append(nil, i), Tilted: b.pool.Tilted(i), Threshold: split.Threshold()}
}
