package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errMetadata = errors.New("the metadata has an impossible shape")

// decodeThrift returns the bytes that follow what it has decoded.
func decodeThrift[T format.FileMetaData | format.PageHeader](data []byte, into *T) (rest []byte, err error) {
	r := &boundedReader{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	if err := thrift.NewDecoder(r).Decode(into); err != nil {
		return nil, err
	}
	return data[r.BytesRead():], nil
}

// thriftReader has a name of its own, as a field called Reader would hide the method of that name.
type thriftReader = thrift.Reader

// boundedReader refuses lists that are longer than their data, and nesting that would overflow the stack.
type boundedReader struct {
	thriftReader
	size int
	open []int32 // for each level of nesting, the number of structs that have yet to end
}

func (r *boundedReader) enter(structs int32) error {
	const deepest = 32
	if r.open = append(r.open, structs); len(r.open) > deepest {
		return errMetadata
	}
	return nil
}

func (r *boundedReader) ReadField() (thrift.Field, error) {
	field, err := r.thriftReader.ReadField()
	switch last := len(r.open) - 1; {
	case err != nil:
	case field.Type == thrift.STRUCT:
		err = r.enter(1)
	case field.Type == thrift.SET || field.Type == thrift.MAP: // Parquet has neither.
		err = errMetadata
	case field.Type == thrift.STOP && last >= 0:
		if r.open[last]--; r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, err
}

func (r *boundedReader) ReadList() (thrift.List, error) {
	const longest = 1 << 22
	list, err := r.thriftReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
	case int(list.Size) > min(longest, r.size-r.BytesRead()),
		list.Type == thrift.LIST, list.Type == thrift.SET, list.Type == thrift.MAP:
		err = errMetadata
	case list.Type == thrift.STRUCT:
		err = r.enter(list.Size)
	}
	return list, err
}

// Discard lets the decoder skip the bytes of a field that it does not know.
func (r *boundedReader) Discard(count int) (int, error) {
	for i := range count {
		if _, err := r.ReadInt8(); err != nil {
			return i, err
		}
	}
	return count, nil
}
