package reduce

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
)

// partial is the reduction object of some chunks. Its size does not depend on which they are.
type partial struct {
	chunks int
	sums   []sum
	others []float64
}

// A result is encoded in little-endian order as:
//   - the numbers of chunks, sums and others, as a uint32 each;
//   - the sums, each as a uint16 top and three int64 digits, or as a float64 if the result covers all chunks;
//   - the others, as a float64 each;
//   - lines of warnings for rank 0.
//
// The form that covers all chunks goes into checkpoints, so every later release must read it.
const (
	headBytes = 3 * 4
	sumBytes  = 2 + 3*8
)

var (
	wire       = binary.LittleEndian
	errDamaged = errors.New("a reduction object is damaged")
)

// reset empties p, and keeps its memory.
func (p *partial) reset(pass Pass) {
	p.chunks = 0
	p.sums = append(p.sums[:0], make([]sum, pass.Sums)...)
	p.others = append(p.others[:0], make([]float64, pass.Others)...)
}

// add takes the object of one chunk.
func (p *partial) add(r Reduction, object []float64) {
	addTerms(p.sums, object[:len(p.sums)])
	p.addOthers(r, object[len(p.sums):], 1)
}

func (p *partial) merge(r Reduction, other *partial) {
	for i := range other.sums {
		p.sums[i].merge(&other.sums[i])
	}
	p.addOthers(r, other.others, other.chunks)
}

func (p *partial) addOthers(r Reduction, others []float64, chunks int) {
	if p.chunks == 0 {
		copy(p.others, others)
	} else if chunks > 0 && len(others) > 0 {
		r.Merge(p.others, others)
	}
	p.chunks += chunks
}

// result is an encoded partial, cut into its parts.
type result struct {
	chunks, count          int  // count is the number of sums.
	whole                  bool // whether it covers all chunks
	sums, others, warnings []byte
}

func (r result) sumsBytes() int {
	if r.whole {
		return 8 * r.count
	}
	return sumBytes * r.count
}

// begin returns the head of the encoding, with room for the sums and others.
func (r result) begin(others int) []byte {
	data := make([]byte, 0, headBytes+r.sumsBytes()+8*others)
	for _, n := range [...]int{r.chunks, r.count, others} {
		data = wire.AppendUint32(data, uint32(n))
	}
	return data
}

func split(data []byte, allChunks int) (result, error) {
	if len(data) < headBytes {
		return result{}, errDamaged
	}
	r := result{chunks: int(wire.Uint32(data)), count: int(wire.Uint32(data[4:]))}
	r.whole = r.chunks == allChunks
	middle := headBytes + r.sumsBytes()
	end := middle + 8*int(wire.Uint32(data[8:]))
	if end > len(data) {
		return r, errDamaged
	}
	r.sums, r.others, r.warnings = data[headBytes:middle], data[middle:end], data[end:]
	return r, nil
}

func (p *partial) encode(allChunks int, warnings []string) []byte {
	r := result{chunks: p.chunks, count: len(p.sums), whole: p.chunks == allChunks}
	data := r.begin(len(p.others))
	for i := range p.sums {
		data = p.sums[i].append(data, r.whole)
	}
	return appendLines(appendFloats(data, p.others), warnings)
}

// mergeEncoded merges two results without unpacking their sums all at once.
func mergeEncoded(reduction Reduction, first, second []byte, allChunks int) ([]byte, error) {
	a, errA := split(first, allChunks)
	b, errB := split(second, allChunks)
	r := result{chunks: a.chunks + b.chunks, count: a.count, whole: a.chunks+b.chunks == allChunks}
	sameShape := len(a.sums) == len(b.sums) && len(a.others) == len(b.others)
	if errA != nil || errB != nil || r.chunks > allChunks || !sameShape {
		return nil, errDamaged
	}
	data := r.begin(len(a.others) / 8)
	var s, other sum
	for at := 0; at < len(a.sums); at += sumBytes {
		s.decode(a.sums[at:])
		other.decode(b.sums[at:])
		s.merge(&other)
		data = s.append(data, r.whole)
	}
	others := decodeFloats(a.others)
	if len(others) > 0 {
		reduction.Merge(others, decodeFloats(b.others))
	}
	return appendLines(appendFloats(data, others), append(lines(a.warnings), lines(b.warnings)...)), nil
}

func decodeWhole(data []byte, pass Pass, allChunks int) (object []float64, warnings []string, err error) {
	r, err := split(data, allChunks)
	if err != nil || !r.whole || r.count != pass.Sums || len(r.others) != 8*pass.Others {
		return nil, nil, errDamaged
	}
	return decodeFloats(data[headBytes : len(data)-len(r.warnings)]), lines(r.warnings), nil
}

func lines(text []byte) []string {
	return strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' })
}

func appendLines(data []byte, lines []string) []byte {
	slices.Sort(lines)
	return append(data, strings.Join(slices.Compact(lines), "\n")...)
}

// append encodes the sum at the end of data, which must have the capacity for it.
func (s *sum) append(data []byte, rounded bool) []byte {
	if rounded {
		return wire.AppendUint64(data, math.Float64bits(s.value()))
	}
	data = data[:len(data)+sumBytes]
	into := (*[sumBytes]byte)(data[len(data)-sumBytes:])
	wire.PutUint16(into[:], uint16(s.top))
	wire.PutUint64(into[2:], uint64(s.digits[0]))
	wire.PutUint64(into[10:], uint64(s.digits[1]))
	wire.PutUint64(into[18:], uint64(s.digits[2]))
	return data
}

func (s *sum) decode(data []byte) {
	data = data[:sumBytes]
	s.top = int64(wire.Uint16(data))
	s.digits = [3]int64{int64(wire.Uint64(data[2:])), int64(wire.Uint64(data[10:])), int64(wire.Uint64(data[18:]))}
}

func appendFloats(data []byte, values []float64) []byte {
	data, _ = binary.Append(data, wire, values) // It fails only for other types.
	return data
}

func decodeFloats(data []byte) []float64 {
	values := make([]float64, len(data)/8)
	_, _ = binary.Decode(data, wire, values) // The values are sized to fit the data.
	return values
}
