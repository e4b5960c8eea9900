package onnx

import (
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/boost"
)

// inputs are those of a graph.
type inputs interface {
	// feed returns a matrix of doubles for a tree operator, and each stump's test on it.
	feed(stumps []*boost.Stump) (matrix string, splits []split)
}

// matrixInput is one matrix with all the columns of a table.
type matrixInput struct {
	name   string
	layout *Layout
}

func newMatrixInput(g *graph, layout *Layout) matrixInput {
	in := matrixInput{g.claim("features"), layout}
	g.input(in.name, typeDouble, layout.Width)
	return in
}

func (in matrixInput) feed(stumps []*boost.Stump) (matrix string, splits []split) {
	for _, s := range stumps {
		splits = append(splits, numberSplit(s, in.layout.Positions[*s.Feature.Column]))
	}
	return in.name, splits
}

// namedInputs are a vector for each column that the model uses.
type namedInputs struct {
	*graph
	columns map[string]*column
	first   *column
}

type column struct {
	// value is a matrix of one column of numbers, or a vector of indices into categories.
	value string
	// categories are nil for numbers. They begin with the missing value, and the index after them is for all others.
	categories []string
}

func newNamedInputs(g *graph, model *boost.Model) (in namedInputs, warnings []string) {
	used := model.Columns()
	in = namedInputs{graph: g, columns: make(map[string]*column, len(used))}
	// Every free name is claimed first, so that a renamed input cannot take that of another column.
	for _, c := range used {
		if in.columns[c.Name] = new(column); c.Name != "" && !g.taken[c.Name] {
			in.columns[c.Name].value = g.claim(c.Name)
		}
	}
	for s := range model.Nodes() {
		if s.Categories != nil && !s.IsConstant() {
			c := in.columns[*s.Feature.Column]
			c.categories = append(append(c.categories, ""), s.Categories...)
		}
	}
	for _, u := range used {
		c := in.columns[u.Name]
		if c.value == "" {
			c.value = g.claim(u.Name)
			warnings = append(warnings,
				fmt.Sprintf("the input for the column %q is called %q, as its own name is reserved", u.Name, c.value))
		}
		c.declare(g)
	}
	in.first = in.columns[used[0].Name]
	return in, warnings
}

// declare adds the input whose name is in c.value, and leaves the value that the trees need in its place.
func (c *column) declare(g *graph) {
	if c.categories == nil {
		g.input(c.value, typeDouble)
		c.value = g.toColumn(c.value)
		return
	}
	slices.Sort(c.categories)
	c.categories = slices.Compact(c.categories)
	indices := make([]int, len(c.categories))
	for i := range indices {
		indices[i] = i
	}
	g.input(c.value, typeString)
	c.value = g.apply("LabelEncoder", []string{c.value}, stringsAttribute("keys_strings", c.categories),
		intsAttribute("values_int64s", indices), intAttribute("default_int64", len(indices)))
}

// sides returns a matrix with a column for each stump on these categories, which holds 0 for below and 1 for above.
// The tree operator has no test for a set, and a chain of tests for equality would copy or share the subtree.
func (c *column) sides(g *graph, stumps []*boost.Stump) string {
	rows := len(c.categories) + 1
	sides := slices.Repeat([]byte{1}, rows*len(stumps))
	for j, s := range stumps {
		for _, category := range s.Categories {
			i, _ := slices.BinarySearch(c.categories, category)
			sides[i*len(stumps)+j] = 0
		}
		if sides[j] = 1; s.Missing == boost.Below {
			sides[j] = 0
		}
	}
	return g.cast(g.lookUp(byteTensor(sides, rows, len(stumps)), c.value), typeDouble)
}

func (in namedInputs) feed(stumps []*boost.Stump) (matrix string, splits []split) {
	var order []*column
	stumpsOf := map[*column][]*boost.Stump{}
	for _, s := range stumps {
		c := in.columns[*s.Feature.Column]
		if stumpsOf[c] == nil {
			order = append(order, c)
		}
		stumpsOf[c] = append(stumpsOf[c], s)
	}
	if order == nil { // Constant trees need a matrix too, to know the number of rows.
		order, stumpsOf[in.first] = []*column{in.first}, []*boost.Stump{{}}
	}
	var parts []string
	width, splitOf := 0, map[*boost.Stump]split{}
	for _, c := range order {
		if c.categories == nil {
			for _, s := range stumpsOf[c] {
				splitOf[s] = numberSplit(s, width)
			}
			parts, width = append(parts, c.value), width+1
			continue
		}
		for j, s := range stumpsOf[c] {
			splitOf[s] = split{column: width + j, mode: "BRANCH_LT", threshold: 0.5}
		}
		parts, width = append(parts, c.sides(in.graph, stumpsOf[c])), width+len(stumpsOf[c])
	}
	for _, s := range stumps {
		splits = append(splits, splitOf[s])
	}
	return in.concat(parts...), splits
}
