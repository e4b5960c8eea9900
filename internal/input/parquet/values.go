package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// value is a stored value. Its physical type says which field holds it.
type value struct {
	integer int64
	float   float64
	bytes   []byte
}

var encodings = map[format.Encoding]encoding.Encoding{
	format.Plain:                new(plain.Encoding),
	format.RLE:                  &rle.Encoding{BitWidth: 1},
	format.DeltaBinaryPacked:    new(delta.BinaryPackedEncoding),
	format.DeltaLengthByteArray: new(delta.LengthByteArrayEncoding),
	format.DeltaByteArray:       new(delta.ByteArrayEncoding),
	format.ByteStreamSplit:      new(bytestreamsplit.Encoding),
}

var errTooMany = errors.New("a page holds more values than it states")

// decodeValues returns a function that gives each of so many values, and panics if the data has fewer.
func (t *cellType) decodeValues(code format.Encoding, data []byte, count int) (at func(i int) value, err error) {
	e := encodings[code]
	switch code {
	case format.RLE:
		if t.physical != format.Boolean {
			return nil, errors.New("only booleans are stored as runs")
		}
		err = checkRuns(data[4:], 1, count)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		_, err = checkDeltas(data, count)
	case format.DeltaByteArray:
		err = checkPrefixes(data, count)
	}
	if err != nil {
		return nil, err
	} else if e == nil {
		return nil, unsupportedError(fmt.Sprintf("the encoding number %d", code))
	}
	switch t.physical {
	case format.Boolean:
		bits, err := e.DecodeBoolean(nil, data)
		return func(i int) value { return value{integer: int64(bits[i/8] >> (i % 8) & 1)} }, err
	case format.Int32:
		all, err := e.DecodeInt32(nil, data)
		return func(i int) value { return value{integer: int64(all[i])} }, err
	case format.Int64:
		all, err := e.DecodeInt64(nil, data)
		return func(i int) value { return value{integer: all[i]} }, err
	case format.Float:
		all, err := e.DecodeFloat(nil, data)
		return func(i int) value { return value{float: float64(all[i])} }, err
	case format.Double:
		all, err := e.DecodeDouble(nil, data)
		return func(i int) value { return value{float: all[i]} }, err
	case format.ByteArray:
		all, offsets, err := e.DecodeByteArray(nil, data, nil)
		return func(i int) value { return value{bytes: all[offsets[i]:offsets[i+1]]} }, err
	}
	all, err := e.DecodeFixedLenByteArray(nil, data, t.length)
	all = all[:len(all):len(all)]
	return func(i int) value { return value{bytes: all[i*t.length:][:t.length]} }, err
}

func decodeIndices(data []byte, count int) ([]int32, error) {
	if err := checkRuns(data[1:], uint64(data[0]), count); err != nil {
		return nil, err
	}
	return new(rle.DictionaryEncoding).DecodeInt32(nil, data)
}

// checkRuns refuses runs, of values so many bits wide, that would decode to far more than count values.
func checkRuns(data []byte, width uint64, count int) error {
	const padding = 1 << 12 // Writers fill up their last run.
	for left := uint64(count) + padding; len(data) > 0; {
		header, n := binary.Uvarint(data)
		values, size := min(header>>1, left+1), (width+7)/8
		if header&1 == 1 {
			values, size = 8*values, values*width
		} else if values == 0 {
			size = 0
		}
		if n <= 0 || values > left {
			return errTooMany
		}
		left, data = left-values, data[min(uint64(n)+size, uint64(len(data))):]
	}
	return nil
}

// checkDeltas makes sure that a sequence of deltas has count values, and returns the data that follows it.
func checkDeltas(data []byte, count int) (rest []byte, err error) {
	next := func() int {
		number, n := binary.Uvarint(data)
		data = data[n:]
		return int(number)
	}
	block, miniblocks, total := next(), next(), next()
	if next(); total != count || miniblocks <= 0 || block < miniblocks {
		return nil, errTooMany
	}
	for left, length := total-1, block/miniblocks; left > 0; {
		next()
		widths := data[:miniblocks]
		data = data[miniblocks:]
		for i := 0; i < miniblocks && left > 0; i, left = i+1, left-length {
			data = data[min(len(data), length*int(widths[i])/8):]
		}
	}
	return data, nil
}

// checkPrefixes checks the two sequences of lengths in front of texts that share prefixes, and what they unpack to.
func checkPrefixes(data []byte, count int) error {
	rest, err := checkDeltas(data, count)
	if err != nil {
		return err
	} else if _, err := checkDeltas(rest, count); err != nil {
		return err
	}
	lengths, err := new(delta.BinaryPackedEncoding).DecodeInt32(nil, data[:len(data)-len(rest)])
	shared := 0
	for _, length := range lengths {
		shared += int(uint32(length))
	}
	if shared > max(uncheckedBytes, pageInflation*len(data)) {
		return errTooMany
	}
	return err
}
