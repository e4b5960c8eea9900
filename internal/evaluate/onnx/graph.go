package onnx

import "fmt"

// graph builds a GraphProto. Inputs, outputs and all values between them share one space of names.
type graph struct {
	proto message
	taken map[string]bool
}

// claim returns the name, with as many underscores after it as make it new.
func (g *graph) claim(name string) string {
	for g.taken[name] || name == "" {
		name += "_"
	}
	g.taken[name] = true
	return name
}

func (g *graph) newValue(kind string) string { return g.claim(fmt.Sprint(kind, "/", len(g.taken))) }

// apply adds an operator, and returns the name of its result.
func (g *graph) apply(operator string, inputs []string, attributes ...message) string {
	result := g.newValue(operator)
	g.proto = g.proto.bytes(graphNode, node(operator, inputs, result, attributes...))
	return result
}

func (g *graph) constant(value message) string {
	name := g.newValue("constant")
	g.proto = g.proto.bytes(graphInitializer, value.strings(tensorName, name))
	return name
}

func (g *graph) input(name string, dataType int, sizes ...int) {
	g.proto = g.proto.bytes(graphInput, valueInfo(name, dataType, sizes...))
}

func (g *graph) output(name, value string, dataType int, sizes ...int) {
	g.proto = g.proto.bytes(graphNode, node("Identity", []string{value}, name)).
		bytes(graphOutput, valueInfo(name, dataType, sizes...))
}

func (g *graph) cast(value string, dataType int) string {
	return g.apply("Cast", []string{value}, intAttribute("to", dataType))
}

// lookUp replaces each index with that row of a constant.
func (g *graph) lookUp(table message, indices string) string {
	return g.apply("Gather", []string{g.constant(table), indices})
}

// The methods below work on matrices with a row for each example.

var acrossColumns = intAttribute("axis", 1)

func (g *graph) concat(matrices ...string) string { return g.apply("Concat", matrices, acrossColumns) }

func (g *graph) pick(matrix string, columns ...int) string {
	return g.apply("Gather", []string{matrix, g.constant(intTensor(columns...))}, acrossColumns)
}

func (g *graph) toVector(column string) string {
	return g.apply("Squeeze", []string{column, g.constant(intTensor(1))})
}

func (g *graph) toColumn(vector string) string {
	return g.apply("Unsqueeze", []string{vector, g.constant(intTensor(1))})
}
