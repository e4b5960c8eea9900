package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/gridboost/gridboost/internal/input/ndarray"
)

// logicalType is what a column's values mean. The types from signed on are numbers.
type logicalType uint8

const (
	text logicalType = iota
	uuid
	date
	timeOfDay
	timestamp
	signed
	unsigned
	boolean
	decimal
	float16
	float
)

// cellType says how to turn a column's stored values into cells.
type cellType struct {
	physical  format.Type
	length    int // of a value of fixed length
	logical   logicalType
	scale     int   // the digits after the point of a decimal
	perSecond int64 // the units of a time
	utc       bool
}

// Numeric reports whether the cells are numbers or booleans.
func (t *cellType) Numeric() bool { return t.logical >= signed }

var plainTypes = map[format.Type]logicalType{
	format.Boolean: boolean, format.Int32: signed, format.Int64: signed, format.Int96: timestamp,
	format.Float: float, format.Double: float,
}

func typeOf(e *format.SchemaElement) (cellType, error) {
	const int96Bytes, mostDigits = 12, 1000
	t := cellType{physical: e.Type.V, length: int(e.TypeLength.V), logical: plainTypes[e.Type.V]}
	if t.physical == format.Int96 {
		t.length = int96Bytes
	}
	switch logical := e.LogicalType.Value.(type) {
	case *format.IntType:
		if !logical.IsSigned {
			t.logical = unsigned
		}
	case *format.DecimalType:
		t.logical, t.scale = decimal, int(logical.Scale)
	case *format.Float16Type:
		t.logical = float16
	case *format.UUIDType:
		t.logical = uuid
	case *format.DateType:
		t.logical = date
	case *format.TimeType:
		t.logical, t.perSecond = timeOfDay, perSecond(logical.Unit)
	case *format.TimestampType:
		t.logical, t.perSecond, t.utc = timestamp, perSecond(logical.Unit), logical.IsAdjustedToUTC
	case *format.BsonType, *format.GeometryType, *format.GeographyType:
		return t, fmt.Errorf("its type is %v", logical)
	case nil:
		if e.ConvertedType.Valid {
			t.convert(e.ConvertedType.V, int(e.Scale.V))
		}
	}
	if e.ConvertedType.V == deprecated.Interval {
		return t, errors.New("its type is INTERVAL")
	} else if t.scale < 0 || t.scale > mostDigits {
		return t, fmt.Errorf("its decimals have %d digits after the point", t.scale)
	}
	return t, nil
}

// convert applies the annotation that older writers give in place of a logical type.
func (t *cellType) convert(old deprecated.ConvertedType, scale int) {
	switch old {
	case deprecated.Uint32, deprecated.Uint64:
		t.logical = unsigned
	case deprecated.Decimal:
		t.logical, t.scale = decimal, scale
	case deprecated.Date:
		t.logical = date
	case deprecated.TimeMillis:
		t.logical, t.perSecond = timeOfDay, 1e3
	case deprecated.TimeMicros:
		t.logical, t.perSecond = timeOfDay, 1e6
	case deprecated.TimestampMillis:
		t.logical, t.perSecond = timestamp, 1e3
	case deprecated.TimestampMicros:
		t.logical, t.perSecond = timestamp, 1e6
	}
}

func perSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3
	case *format.MicroSeconds:
		return 1e6
	}
	return 1e9
}

// number is what the text of a value would be read as. So a float32 becomes its shortest decimal: 0.1, not 0.100000001.
func (t *cellType) number(v value) float64 {
	var digits [32]byte
	switch {
	case t.logical == signed || t.logical == boolean:
		return float64(v.integer)
	case t.logical == unsigned:
		return float64(t.unsigned(v))
	case t.logical == float16:
		return shortestHalf(binary.LittleEndian.Uint16(v.bytes))
	case t.logical == decimal:
		v.float, _ = strconv.ParseFloat(t.decimal(v), 64) // Too large a number is infinite.
	case math.IsNaN(v.float):
		return math.NaN() // Its other bits could be taken for something else.
	case t.physical == format.Float:
		v.float, _ = strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], v.float, 'e', -1, 32)), 64)
	}
	return v.float
}

func (t *cellType) unsigned(v value) uint64 {
	if t.physical == format.Int32 {
		return uint64(uint32(v.integer))
	}
	return uint64(v.integer)
}

// shortestHalf returns the shortest decimal that rounds to a float16.
func shortestHalf(bits uint16) float64 {
	const sign, largest, mostDigits = 0x8000, 0x7bff, 5
	exact, size := float64(ndarray.Half(bits)), bits&^sign
	if math.IsNaN(exact) {
		return math.NaN()
	} else if size == 0 || size > largest {
		return exact
	}
	x := math.Abs(exact)
	low, high := (x+float64(ndarray.Half(size-1)))/2, (x+min(float64(ndarray.Half(size+1)), 1<<16))/2
	for digits := range mostDigits {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64)
		if low < short && short < high {
			return math.Copysign(short, exact)
		}
	}
	return exact
}

func (t *cellType) decimal(v value) string {
	const mostBytes = 128 // Converting takes quadratic time, and writers stop at 32.
	unscaled := big.NewInt(v.integer)
	if len(v.bytes) > mostBytes {
		panic("a decimal is too long")
	} else if len(v.bytes) > 0 && unscaled.SetBytes(v.bytes).Bit(8*len(v.bytes)-1) == 1 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(v.bytes))))
	}
	digits := fmt.Sprintf("%+0*d", t.scale+2, unscaled)
	point := len(digits) - t.scale
	return strings.Trim(digits[:point]+"."+digits[point:], "+.")
}

// text spells a value as pandas does, except that a timestamp has all its digits until trimTimestamps has seen it.
func (t *cellType) text(v value) string {
	switch t.logical {
	case text:
		return string(v.bytes)
	case uuid:
		return fmt.Sprintf("%x-%x-%x-%x-%x", v.bytes[:4], v.bytes[4:6], v.bytes[6:8], v.bytes[8:10], v.bytes[10:])
	case date:
		return time.Unix(v.integer*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case timeOfDay:
		return formatTime(t.time(v), time.TimeOnly)
	case timestamp:
		if t.utc {
			return formatTime(t.time(v), time.DateTime) + "+00:00"
		}
		return t.time(v).Format(time.DateTime + ".000000000")
	case signed:
		return strconv.FormatInt(v.integer, 10)
	case unsigned:
		return strconv.FormatUint(t.unsigned(v), 10)
	case boolean:
		return [...]string{"False", "True"}[v.integer]
	case decimal:
		return t.decimal(v)
	}
	return formatFloat(t.number(v))
}

// formatFloat is Python's repr.
func formatFloat(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return ""
	case size >= 1e16 || size < 1e-4 && size > 0:
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'e', -1, 64), "+"))
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

const secondsPerDay = 24 * 60 * 60

func (t *cellType) time(v value) time.Time {
	const julianEpoch = 2440588
	if t.physical == format.Int96 {
		days := int64(binary.LittleEndian.Uint32(v.bytes[8:])) - julianEpoch
		return time.Unix(days*secondsPerDay, int64(binary.LittleEndian.Uint64(v.bytes))).UTC()
	}
	return time.Unix(v.integer/t.perSecond, v.integer%t.perSecond*(1e9/t.perSecond)).UTC()
}

func formatTime(t time.Time, layout string) string {
	return strings.TrimSuffix(strings.TrimSuffix(t.Format(layout+".000000000"), ".000000000"), "000")
}

// trimTimestamps drops the zeros that all of a column's timestamps end in.
func trimTimestamps(texts []string) {
	for _, zeros := range []string{"000", "000", ".000", " 00:00:00"} {
		for _, text := range texts {
			if text != "" && !strings.HasSuffix(text, zeros) {
				return
			}
		}
		for i, text := range texts {
			texts[i] = strings.TrimSuffix(text, zeros)
		}
	}
}
