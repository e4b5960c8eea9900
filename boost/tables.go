package boost

import (
	"cmp"
	"context"
	"io"

	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/internal/tablepool"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// TrainTable is TrainImages for the columns of a table. The feature set and the normalization play
// no part, and with more than two classes the Settings hold for each. The cells stay on rank 0, from
// which each worker fetches the columns that it searches.
func TrainTable(ctx context.Context, c comm.Comm, t Training, load func() (*Rows, error)) (*Result, error) {
	return t.run(ctx, c, func(Training) (*input, error) {
		rows, err := load()
		if err != nil {
			return nil, err
		}
		if err := rows.Check(); err != nil {
			return nil, err
		}
		return packTable(rows.withoutZeroWeights())
	})
}

// packTable lays out what every rank needs in two parts: the rows without their columns, and the columns' kinds.
func packTable(rows *Rows) (*input, error) {
	source, hash, err := rows.hashedSource()
	if err != nil {
		return nil, err
	}
	held, errHeld := rows.validation()
	labels, err := rows.header(nil)
	return &input{
		kind: tableKind, parts: [][]byte{labels, source.Kinds}, demand: rows.demand(source.Candidates(), source),
		identity: map[string]string{dataName: hash}, table: source,
		takesTurns: len(rows.Classes) > 2, validation: held,
	}, cmp.Or(errHeld, err)
}

// PlanTable checks the rows, and says how training on them would fit into the places, beside so
// many bytes that the caller needs in each. It counts Table.Cells in every place, as Select needs them
// there, and fails if one has no room even for those. TrainTable needs them only on rank 0.
func (t Training) PlanTable(rows *Rows, reserved int64, places []farm.Place) (MemoryPlan, error) {
	options, err := t.kernelOptions()
	if err = cmp.Or(err, rows.Check()); err != nil {
		return MemoryPlan{}, err
	}
	source, err := tablepool.NewSource(rows.cells(), io.Discard)
	if err != nil {
		return MemoryPlan{}, err
	}
	plan, err := rows.localDemand(source).Plus(reserved).Plan(options, places)
	return MemoryPlan(plan), err
}

// demand allows for a Booster for each class, and for the source on rank 0 unless it is nil.
func (r *Rows) demand(bank *tablepool.Bank, source *tablepool.Source) search.Demand {
	d := bank.Demand().Plus(int64(len(r.Classes)-1) * int64(r.Table.Rows) * search.BoosterBytes)
	if source != nil {
		d.Master = source.Bytes()
	}
	return d
}

// localDemand is that of ranks which each have the source.
func (r *Rows) localDemand(source *tablepool.Source) search.Demand {
	return r.demand(source.Candidates(), nil).Plus(source.Bytes())
}

// openTable has a source only on rank 0.
func (t Training) openTable(parts [][]byte, source *tablepool.Source, place farm.Place) (*dataset, error) {
	rows, err := search.Shared(place, "rows", 0, func() (*Rows, error) { return UnpackRows([][]byte{parts[0], nil}) })
	if err != nil {
		return nil, err
	}
	newBank := func() *tablepool.Bank { return tablepool.NewBank(rows.Table.Rows, parts[1]) }
	return t.tableDataset(rows, farm.Shared(place, "bank", 0, newBank), source, place), nil
}

func (t Training) tableDataset(rows *Rows, bank *tablepool.Bank, source *tablepool.Source, place farm.Place) *dataset {
	return &dataset{
		head:   Head{Format: modelFormat, Classes: rows.Classes, Variant: t.Variant},
		labels: rows.Labels, weights: rows.Weights,
		family: bank.At(place, source), demand: rows.demand(bank, source), siblings: bank.Siblings,
	}
}
