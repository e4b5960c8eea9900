package lshaped

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/gridboost/gridboost/internal/input/smps"
)

// Limits of a run.
const (
	MaxScenarios = 100_000_000
	MaxClusters  = 1000
	maxTableau   = 1 << 25 // This bounds the rows times the columns of a stage.
)

// model is what every rank knows. Its costs are to be minimised.
type model struct {
	Problem             *smps.Problem
	Scenarios, Clusters int
	Sampled             bool
	Seed                uint64
	// Stages lists each stage's columns and rows, and the places give their indices in those lists.
	Stages                [2]stage
	ColumnPlace, RowPlace []int
	// Cumulative holds, for sampling, the running sums of each block's probabilities.
	Cumulative [][]float64
}

type stage struct{ Columns, Rows []int }

func newModel(p *smps.Problem, o Options) (*model, error) {
	m := &model{Problem: minimising(p), Scenarios: o.Sample, Sampled: o.Sample > 0, Seed: o.Seed}
	stageOf := map[bool]*stage{false: &m.Stages[0], true: &m.Stages[1]}
	for j, column := range p.Columns {
		s := stageOf[column.Second]
		m.ColumnPlace, s.Columns = append(m.ColumnPlace, len(s.Columns)), append(s.Columns, j)
		if !column.Second && column.Lower > column.Upper {
			return nil, fmt.Errorf("%w: the lower bound of %q is above its upper bound", ErrInfeasible, column.Name)
		}
	}
	for i, row := range p.Rows {
		s := stageOf[row.Second]
		m.RowPlace, s.Rows = append(m.RowPlace, len(s.Rows)), append(s.Rows, i)
	}
	count, digits := 1.0, 0.0
	for _, block := range p.Blocks {
		count *= float64(len(block.Outcomes))
		digits += float64(math.Log10(float64(len(block.Outcomes))))
		sums, sum := make([]float64, len(block.Outcomes)), 0.0
		for k, outcome := range block.Outcomes {
			sum += outcome.Probability
			sums[k] = sum
		}
		m.Cumulative = append(m.Cumulative, sums)
	}
	if !m.Sampled {
		if count > MaxScenarios {
			text := fmt.Sprintf("%.0f", count)
			if digits > 15 {
				text = fmt.Sprintf("about 10^%.0f", digits)
			}
			return nil, fmt.Errorf("there are %s scenarios, and the limit is %d: "+
				"draw some with --sample N", text, MaxScenarios)
		}
		m.Scenarios = int(count)
	}
	m.Clusters = min(o.Clusters, m.Scenarios)
	for k, s := range m.Stages {
		rows, columns := len(s.Rows), len(s.Columns)
		if k == 0 { // An optimum of the master may need a cut for each column.
			rows += columns
		}
		if rows*columns > maxTableau {
			return nil, fmt.Errorf("stage %d has %d rows and %d columns: "+
				"its tableau would pass the limit of %d numbers", k+1, len(s.Rows), columns, maxTableau)
		}
	}
	return m, nil
}

// clone copies all that a scenario may change.
func clone(p *smps.Problem) *smps.Problem {
	c := *p
	c.Rows, c.Columns = slices.Clone(p.Rows), slices.Clone(p.Columns)
	for j := range c.Columns {
		c.Columns[j].Entries = slices.Clone(c.Columns[j].Entries)
	}
	return &c
}

// minimising negates the costs of a problem that is to be maximised, but not its constant.
func minimising(p *smps.Problem) *smps.Problem {
	if !p.Maximize {
		return p
	}
	c := clone(p)
	for j := range c.Columns {
		c.Columns[j].Cost *= -1
	}
	c.Blocks = make([]smps.Block, len(p.Blocks))
	for b, block := range p.Blocks {
		for _, outcome := range block.Outcomes {
			outcome.Changes = slices.Clone(outcome.Changes)
			for k, change := range outcome.Changes {
				if change.Target.Kind == smps.Cost {
					outcome.Changes[k].Value *= -1
				}
			}
			c.Blocks[b].Outcomes = append(c.Blocks[b].Outcomes, outcome)
		}
	}
	return c
}

// reported turns a cost into a value of the user's objective.
func (m *model) reported(cost float64) float64 {
	if m.Problem.Maximize {
		cost = -cost
	}
	return m.Problem.Constant + cost + 0 // Adding 0 turns -0 into 0.
}

// firstCost returns the cost of a first-stage point, and the sum of its terms' sizes.
func (m *model) firstCost(x []float64) (cost, size float64) {
	for k, j := range m.Stages[0].Columns {
		term := float64(m.Problem.Columns[j].Cost * x[k])
		cost, size = cost+term, size+math.Abs(term)
	}
	return cost, size
}

// costScale is the smallest nonzero cost, but at most 1. It scales the tolerance of a sum that should be zero.
func (m *model) costScale() float64 {
	least := 1.0
	for _, column := range m.Problem.Columns {
		if column.Cost != 0 {
			least = min(least, math.Abs(column.Cost))
		}
	}
	return least
}

// firstScenario says where a cluster starts, and so where the one before ends.
func (m *model) firstScenario(cluster int) int {
	return int(int64(cluster) * int64(m.Scenarios) / int64(m.Clusters))
}

// scenario fills in the outcome of each block, and returns the probability. Both follow from the number alone.
func (m *model) scenario(number int, outcomes []int) (probability float64) {
	if m.Sampled {
		const spread = 0x9e3779b97f4a7c15
		random := rand.New(rand.NewPCG(m.Seed, uint64(number+1)*spread))
		for b, sums := range m.Cumulative {
			u := random.Float64() * sums[len(sums)-1]
			outcomes[b] = sort.Search(len(sums)-1, func(k int) bool { return sums[k] > u })
		}
		return 1 / float64(m.Scenarios)
	}
	probability = 1
	for b, block := range slices.Backward(m.Problem.Blocks) {
		outcomes[b], number = number%len(block.Outcomes), number/len(block.Outcomes)
		probability *= block.Outcomes[outcomes[b]].Probability
	}
	return probability
}
