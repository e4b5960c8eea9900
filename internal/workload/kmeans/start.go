package kmeans

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/parallel"
	"github.com/gridboost/gridboost/internal/workload/kmeans/nearest"
	"github.com/gridboost/gridboost/internal/workload/rows"
)

const (
	// originRows is the size of the sample whose medians are the origin.
	originRows = 31
	// The sample for k-means++ has sampleRows, or rowsPerCluster for each if that is more, up to sampleValues numbers.
	sampleRows, rowsPerCluster, sampleValues = 4096, 16, 1 << 22
	// readers is the number of parallel reads, which hide a data host's latency.
	readers = 8
)

// newStart returns the first centres and then the origin, which rank 0 decides before the first pass.
func newStart(ctx context.Context, m *rows.Matrix, s Settings, isa nearest.ISA) (centres []float64, err error) {
	clusters := s.Clusters
	if s.Init != "" {
		if centres, err = readCentres(ctx, m, s); err != nil {
			return nil, err
		}
		clusters = len(centres) / m.Columns
	}
	switch {
	case clusters > m.Rows && (s.Init == "" || s.Iterations > 0):
		return nil, badData(m, "it has %d rows, too few for %d clusters", m.Rows, clusters)
	case clusters > maxValues/m.Columns:
		return nil, tooMany(m, clusters)
	}
	// The origin is a sample's medians, which a few wild values do not move.
	points, err := sample(m, min(originRows, 1+sampleValues/m.Columns), rand.New(rand.NewPCG(0, 0)))
	origin := rows.Medians(points, m.Columns)
	if err != nil || s.Init != "" {
		return append(centres, origin...), err
	}
	random := rand.New(rand.NewPCG(s.Seed, 0))
	size := max(clusters, min(max(sampleRows, rowsPerCluster*clusters), sampleValues/m.Columns))
	if points, err = sample(m, size, random); err != nil {
		return nil, err
	}
	centres, err = kMeansPlusPlus(ctx, points, m.Columns, clusters, random, isa)
	return append(centres, origin...), err
}

func tooMany(m *rows.Matrix, clusters int) error {
	return badData(m, "%d clusters of %d columns are too many: the limit is %d numbers", clusters, m.Columns, maxValues)
}

func readCentres(ctx context.Context, data *rows.Matrix, s Settings) ([]float64, error) {
	var centres []float64
	source := rows.Source{Data: []string{s.Init}, Timeout: s.Source.Timeout}
	err := rows.Use(ctx, source, func(m *rows.Matrix) (err error) {
		switch {
		case m.Columns != data.Columns:
			return badData(m, "the centres have %d columns, but %s has %d", m.Columns, data.Name, data.Columns)
		case s.Clusters != 0 && m.Rows != s.Clusters:
			return badData(m, "it has %d centres, but --clusters is %d", m.Rows, s.Clusters)
		case m.Rows > maxValues/m.Columns:
			return tooMany(m, m.Rows)
		}
		if err := data.CheckNames(m); err != nil {
			return err
		}
		centres, err = m.ReadAll()
		return err
	})
	return centres, err
}

// sample reads a row from each of so many equal stretches of the matrix, or all rows.
func sample(m *rows.Matrix, size int, random *rand.Rand) ([]float64, error) {
	size = min(size, m.Rows)
	points, picks, errs := make([]float64, size*m.Columns), make([]int, size), make([]error, size)
	edge := func(i int) int { return i*(m.Rows/size) + int(int64(i)*int64(m.Rows%size)/int64(size)) }
	for i := range picks {
		picks[i] = edge(i) + int(random.Int64N(int64(edge(i+1)-edge(i))))
	}
	parallel.While(readers, size, func(_, i int) bool {
		var row []float64
		row, errs[i] = m.Row(picks[i])
		copy(points[i*m.Columns:], row)
		return errs[i] == nil
	})
	return points, cmp.Or(errs...)
}

// kMeansPlusPlus is greedy k-means++: each centre is the best of a few points, drawn with probabilities
// proportional to their squared distances from the centres so far.
func kMeansPlusPlus(ctx context.Context, points []float64, columns, clusters int,
	random *rand.Rand, isa nearest.ISA) ([]float64, error) {
	n, trials := len(points)/columns, 2+int(math.Log(float64(clusters)))
	closest, tried, best := slices.Repeat([]float64{math.Inf(1)}, n), make([]float64, n), make([]float64, n)
	var centres []float64
	for c := range clusters {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		var chosen []float64
		var least float64
		for trial := 0; trial == 0 || c > 0 && trial < trials; trial++ {
			point := points[draw(closest, random)*columns:][:columns]
			f, rest := nearest.NewFinder[float64](nearest.Prepare(point, point, isa)), points
			for i := 0; i < n; {
				rest = f.Take(rest)
				for _, distance := range f.Distances() {
					tried[i] = min(closest[i], distance)
					i++
				}
			}
			if total := sum(tried); trial == 0 || total < least {
				chosen, least, best, tried = point, total, tried, best
			}
		}
		centres, closest, best = append(centres, chosen...), best, closest
	}
	return centres, nil
}

// draw picks an index by its weight, or evenly if the weights' total is zero or infinite.
func draw(weights []float64, random *rand.Rand) int {
	total := sum(weights)
	if total == 0 || math.IsInf(total, 0) {
		return int(random.Int64N(int64(len(weights))))
	}
	target, passed := random.Float64()*total, 0.0
	for i, weight := range weights {
		if passed += weight; passed > target {
			return i
		}
	}
	return len(weights) - 1
}
