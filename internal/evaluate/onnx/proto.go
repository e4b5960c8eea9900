package onnx

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// This file encodes the messages of onnx.proto. A comment above a message names its fields, in the order of their use.

// message is a Protocol Buffers message on the wire. Its methods append a field.
type message []byte

func (m message) int(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) ints(field protowire.Number, values []int) message {
	for _, value := range values {
		m = m.int(field, value)
	}
	return m
}

func (m message) strings(field protowire.Number, values ...string) message {
	for _, value := range values {
		m = m.bytes(field, []byte(value))
	}
	return m
}

// These are values of TensorProto.DataType.
const (
	typeUint8  = 2
	typeInt64  = 7
	typeString = 8
	typeDouble = 11
)

// tensor begins a TensorProto: dims, data_type. The values follow as string_data (6), int64_data (7) or raw_data (9).
func tensor(dataType int, shape ...int) message { return message{}.ints(1, shape).int(2, dataType) }

func doubleTensor(values ...float64) message {
	var raw []byte
	for _, value := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(value))
	}
	return tensor(typeDouble, len(values)).bytes(9, raw)
}

func byteTensor(values []byte, shape ...int) message {
	return tensor(typeUint8, shape...).bytes(9, values)
}
func intTensor(values ...int) message { return tensor(typeInt64, len(values)).ints(7, values) }
func intScalar(value int) message     { return tensor(typeInt64).int(7, value) }
func stringTensor(values []string) message {
	return tensor(typeString, len(values)).strings(6, values...)
}

// attribute begins an AttributeProto: name, type. Each type has its own field for the value.
func attribute(name string, attributeType int) message {
	return message{}.strings(1, name).int(20, attributeType)
}

func intAttribute(name string, value int) message        { return attribute(name, 2).int(3, value) }
func tensorAttribute(name string, value message) message { return attribute(name, 4).bytes(5, value) }
func intsAttribute(name string, values []int) message    { return attribute(name, 7).ints(8, values) }
func stringsAttribute(name string, texts []string) message {
	return attribute(name, 8).strings(9, texts...)
}

// valueInfo describes a tensor whose first dimension is the rows. A further size of 0 is left open.
func valueInfo(name string, dataType int, sizes ...int) message {
	// TensorShapeProto: dim. Dimension: dim_param or dim_value.
	shape := message{}.bytes(1, message{}.strings(2, "rows"))
	for _, size := range sizes {
		var dimension message
		if size > 0 {
			dimension = dimension.int(1, size)
		}
		shape = shape.bytes(1, dimension)
	}
	// ValueInfoProto: name, type. TypeProto: tensor_type. Tensor: elem_type, shape.
	return message{}.strings(1, name).bytes(2, message{}.bytes(1, message{}.int(1, dataType).bytes(2, shape)))
}

const mlDomain = "ai.onnx.ml"

var mlOperators = []string{"LabelEncoder", "TreeEnsembleRegressor"}

// node is a NodeProto: input, output, op_type, domain, attribute.
func node(operator string, inputs []string, output string, attributes ...message) message {
	m := message{}.strings(1, inputs...).strings(2, output).strings(4, operator)
	if slices.Contains(mlOperators, operator) {
		m = m.strings(7, mlDomain)
	}
	for _, a := range attributes {
		m = m.bytes(5, a)
	}
	return m
}

// These are fields of GraphProto and TensorProto.
const (
	graphNode        = 1
	graphName        = 2
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12
	tensorName       = 8
)

// modelFile is a ModelProto: ir_version, producer_name, graph, opset_import. OperatorSetIdProto: domain, version.
// The versions are those of ONNX 1.11, the first whose trees have thresholds in doubles.
func modelFile(graph message) []byte {
	return message{}.int(1, 8).strings(2, "gridboost").bytes(7, graph.strings(graphName, "model")).
		bytes(8, message{}.strings(1, "").int(2, 15)).bytes(8, message{}.strings(1, mlDomain).int(2, 3))
}
