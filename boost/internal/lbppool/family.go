package lbppool

import (
	"fmt"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/lbp"
)

// imagePool implements search.ImagePool.
type imagePool struct {
	width, height int
	features      []lbp.Feature
}

// New returns the LBP features of a window. They have only one set.
func New(_ string, norm haar.Normalization, width, height int) (search.ImagePool, error) {
	if norm == haar.Variance {
		norm = haar.None // Its limit on the window does not apply.
	}
	if err := haar.CheckWindow(width, height, norm); err != nil {
		return nil, err
	}
	count := Count(width, height)
	if count == 0 {
		return nil, fmt.Errorf("no LBP feature fits into a window of %dx%d", width, height)
	}
	if err := search.CheckSize(0, count); err != nil {
		return nil, err
	}
	return imagePool{width, height, Pool(width, height)}, nil
}

func (p imagePool) Len() int { return len(p.features) }

// Normalization is always none, because codes do not change with contrast.
func (imagePool) Normalization() haar.Normalization { return haar.None }

func (p imagePool) Demand(images int) search.Demand {
	narrow, wide := bankBytes(p.width, p.height, images)
	shared := int64(narrow+wide) + int64(images)*int64(p.width*p.height)
	return search.Demand{Examples: images, Features: p.Len(), Shared: shared, Measure: kernel.MeasureSets}
}

func (p imagePool) Bind(images haar.Images, isa simd.ISA, alloc search.Alloc) (search.Family, error) {
	return NewBank(p.features, images, isa, alloc)
}

// NewSearcher implements search.Family.
func (b *Bank) NewSearcher(opts kernel.Options) search.Searcher { return search.NewCodeSets(b, opts) }

// Stump implements search.Family.
func (b *Bank) Stump(split search.Split) search.Stump {
	return search.Stump{LBP: new(b.pool[max(split.Candidate, 0)]), Codes: split.Codes()}
}
