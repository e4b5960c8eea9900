package boost

import (
	"cmp"
	"context"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/digest"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// TrainTable is TrainImages for the columns of a table. The feature set and the normalization play
// no part, and with more than two classes the Settings hold for each.
func TrainTable(ctx context.Context, c comm.Comm, t Training, load func() (*Rows, error)) (*Result, error) {
	return t.run(ctx, c, func(t Training) (*input, error) {
		rows, err := load()
		if err != nil {
			return nil, err
		}
		if err := rows.Check(); err != nil {
			return nil, err
		}
		parts, err := rows.Pack()
		return &input{tableKind, parts, rows.demand(), map[string]string{dataName: digest.Of(parts...)}}, err
	})
}

// PlanTable checks the rows, and says how training on them would fit into the places, beside so
// many bytes that the caller needs in each. It fails if a place has no room even for the rows.
func (t Training) PlanTable(rows *Rows, reserved int64, places []farm.Place) (MemoryPlan, error) {
	options, err := t.kernelOptions()
	if err = cmp.Or(err, rows.Check()); err != nil {
		return MemoryPlan{}, err
	}
	plan, err := rows.demand().Plus(reserved).Plan(options, places)
	return MemoryPlan(plan), err
}

// demand allows for a Booster for each class.
func (r *Rows) demand() search.Demand {
	return tablepool.Demand(r.Table).Plus(int64(len(r.Classes)-1) * int64(r.Table.Rows) * search.BoosterBytes)
}

func (t Training) openTable(parts [][]byte, place farm.Place) (*dataset, error) {
	rows, err := UnpackRows(parts)
	if err != nil {
		return nil, err
	}
	if place.Rank == 0 { // The model is made after the job, when shared memory is gone.
		rows.Table.Cells = slices.Clone(rows.Table.Cells)
	}
	return t.tableDataset(rows), nil
}

func (t Training) tableDataset(rows *Rows) *dataset {
	bank := tablepool.NewBank(rows.Table)
	return &dataset{
		head:   Head{Format: modelFormat, Classes: rows.Classes, Variant: t.Variant},
		labels: rows.Labels, weights: rows.Weights, family: bank, demand: rows.demand(), siblings: bank.Siblings,
	}
}
