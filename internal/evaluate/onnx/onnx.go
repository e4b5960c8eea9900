// Package onnx writes a model of a table as an ONNX graph that gives the labels and scores of Model.Predict.
// docs/onnx.md describes the graph.
package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/boost"
)

// maxStumps keeps the file below the 2 GB that Protocol Buffers allow, and the leaves' numbers exact in float32.
const maxStumps = 1 << 22

// Options say what the graph takes and gives.
type Options struct {
	// Layout, unless nil, makes the input one matrix. Otherwise each column that the model uses is an input.
	Layout *Layout
	// Probabilities adds the output of that name.
	Probabilities bool
}

// Check reports what keeps a model from being exported.
func Check(model *boost.Model) error {
	if !model.IsTable() {
		return errors.New("the model takes images, and only a model of a table can be written as ONNX")
	}
	count, hasCategories := 0, map[string]bool{}
	for s := range model.Nodes() {
		if count++; count > maxStumps {
			return fmt.Errorf("the model has more than %d stumps, which is the limit for ONNX", maxStumps)
		} else if s.IsConstant() {
			continue
		}
		name := *s.Feature.Column
		if earlier, seen := hasCategories[name]; seen && earlier != (s.Categories != nil) {
			return fmt.Errorf("the model takes the column %q both as numbers and as categories", name)
		}
		hasCategories[name] = s.Categories != nil
	}
	return nil
}

// Encode returns the ONNX file of a model, and warnings about the names of its inputs.
func Encode(model *boost.Model, options Options) (file []byte, warnings []string, err error) {
	if err := Check(model); err != nil {
		return nil, nil, err
	}
	g := &graph{taken: map[string]bool{"label": true, "score": true, "probabilities": true}}
	var in inputs
	switch {
	case options.Layout != nil:
		if err := options.Layout.check(model); err != nil {
			return nil, nil, err
		}
		in = newMatrixInput(g, options.Layout)
	case model.Columns() == nil: // The graph still needs an input, to know the number of rows.
		in = newMatrixInput(g, &Layout{})
	default:
		in, warnings = newNamedInputs(g, model)
	}

	var classes, sums []string
	for class, trees := range treesByClass(model) {
		if trees != nil {
			classes, sums = append(classes, model.Classes[class]), append(sums, sumVotes(g, in, trees))
		}
	}
	scores := g.concat(sums...)
	winner := g.apply("ArgMax", []string{scores}, acrossColumns) // A tie goes to the first class.
	top := g.apply("GatherElements", []string{scores, winner}, acrossColumns)
	score := top
	if len(model.Classes) == 2 {
		score = sums[1]
	}
	g.output("label", g.lookUp(stringTensor(classes), g.toVector(winner)), typeString)
	g.output("score", g.toVector(score), typeDouble)
	if options.Probabilities {
		g.output("probabilities", probabilities(g, model, classes, scores, top), typeDouble, len(model.Classes))
	}
	return modelFile(g.proto), warnings, nil
}

// treesByClass gives nil for a class that never wins, and a tree that votes 0 for one whose score is always 0.
func treesByClass(model *boost.Model) [][]*boost.Stump {
	trees := make([][]*boost.Stump, len(model.Classes))
	for i, s := range model.Stumps {
		class := 1
		if s.Class != nil {
			class = slices.Index(model.Classes, *s.Class)
		}
		trees[class] = append(trees[class], &model.Stumps[i])
	}
	for class := range trees {
		if trees[class] == nil && (len(trees) == 2 || len(model.Stumps) == 0) {
			trees[class] = []*boost.Stump{{}}
		}
	}
	return trees
}

// probabilities is Model.Probabilities, given the classes that have scores, those scores and the highest of them.
func probabilities(g *graph, model *boost.Model, classes []string, scores, top string) string {
	const defaultScale = 2
	scale := g.constant(doubleTensor(cmp.Or(model.ProbabilityScale, defaultScale)))
	exponents := g.apply("Mul", []string{g.apply("Sub", []string{scores, top}), scale})
	shares := g.apply("Softmax", []string{exponents}, acrossColumns)
	if len(classes) == len(model.Classes) {
		return shares
	}
	// The other classes take a column of zeros, which is put before the shares.
	order := make([]int, len(model.Classes))
	for class, name := range model.Classes {
		order[class] = 1 + slices.Index(classes, name)
	}
	return g.pick(g.apply("Pad", []string{shares, g.constant(intTensor(0, 1, 0, 0))}), order...)
}
