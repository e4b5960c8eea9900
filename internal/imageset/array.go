package imageset

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// trustedSize is the most that a gzipped file may claim without being measured first.
const trustedSize = 64 << 20

var errNotArray = errors.New("not a NumPy or IDX file")

// array is a NumPy or IDX file whose header has been read.
type array struct {
	file    *input
	offset  int // of the first element
	shape   []int
	fortran bool // the first index runs fastest
	element element
}

// element is the type of an array's values.
type element struct {
	kind  byte // NumPy's letters: b, u, i and f for numbers, S and U for text
	size  int  // in bytes
	order binary.ByteOrder
}

// readArrayHeader recognises the format by content. It makes sure that the
// sizes in the header are safe to allocate.
func readArrayHeader(file *input) (*array, error) {
	content, err := file.from(0)
	if err != nil {
		return nil, err
	}
	start, err := content.Peek(len(numpyMagic))
	var a *array
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, file.explain(err)
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case strings.HasPrefix(numpyMagic, string(start)):
		a, err = readNumpyHeader(content)
	case isIDX(start):
		a, err = readIDXHeader(content)
	case strings.HasPrefix(string(start), "PK\x03\x04"):
		return nil, errors.New("it is a zip archive, such as .npz; unzip it and give a file from inside")
	default:
		return nil, errNotArray
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("truncated: the file ends inside its header")
	} else if err != nil {
		return nil, err
	}
	a.file = file
	return a, a.checkClaim()
}

func (a *array) checkClaim() error {
	size := a.element.size
	for _, length := range a.shape {
		if length == 0 {
			return fmt.Errorf("the array is empty: its shape is %s", a.shapeText())
		}
		if size > math.MaxInt/2/length {
			return fmt.Errorf("the header claims the shape %s, which no file can hold", a.shapeText())
		}
		size *= length
	}
	if a.file.gzipped && size <= trustedSize && len(a.shape) > 1 && a.shape[0] <= trustedSize/bookkeepingPerExample {
		return nil // a false claim is cheap and shows while reading; measuring would unpack twice
	}
	return a.checkSize()
}

func (a *array) checkSize() error {
	expected := int64(a.offset + a.count()*a.element.size)
	found, err := a.file.size()
	unit := "bytes"
	if a.file.gzipped {
		unit = "unpacked bytes"
	}
	switch {
	case found < expected && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)):
		return fmt.Errorf("truncated: expected %d %s for the shape %s, found %d", expected, unit, a.shapeText(), found)
	case err == nil && found > expected:
		return fmt.Errorf("longer than its header says: expected %d %s for the shape %s, found %d", expected, unit, a.shapeText(), found)
	}
	return err
}

func (a *array) count() int {
	count := 1
	for _, length := range a.shape {
		count *= length
	}
	return count
}

func (a *array) shapeText() string {
	lengths := make([]string, len(a.shape))
	for i, length := range a.shape {
		lengths[i] = strconv.Itoa(length)
	}
	return "(" + strings.Join(lengths, ", ") + ")"
}

// each passes the elements to visit in stored order, in numbered runs of the
// given length, which must divide their count. The bytes are valid during the call.
func (a *array) each(length int, visit func(run int, raw []byte) error) error {
	content, err := a.file.from(a.offset)
	if err != nil {
		return err
	}
	raw, err := allocate(length, a.element.size)
	if err != nil {
		return err
	}
	for run := range a.count() / length {
		if _, err := io.ReadFull(content, raw); err != nil {
			return a.explainEnd(err)
		}
		if err := visit(run, raw); err != nil {
			return err
		}
	}
	return a.checkEnd(content)
}

// checkEnd reads past the last element, which also verifies a gzip checksum.
func (a *array) checkEnd(content *bufio.Reader) error {
	_, err := content.ReadByte()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return a.explainEnd(err)
}

func (a *array) explainEnd(cause error) error {
	if err := a.checkSize(); err != nil {
		return err
	}
	return a.file.explain(cause)
}

func (e element) isText() bool { return e.kind == 'S' || e.kind == 'U' }

// bits returns the first element of raw, zero-extended.
func (e element) bits(raw []byte) uint64 {
	switch e.size {
	case 1:
		return uint64(raw[0])
	case 2:
		return uint64(e.order.Uint16(raw))
	case 4:
		return uint64(e.order.Uint32(raw))
	}
	return e.order.Uint64(raw)
}

func (e element) signed(raw []byte) int64 {
	unused := 64 - 8*e.size
	return int64(e.bits(raw)<<unused) >> unused
}

// number returns the first element of raw, of any numeric kind.
func (e element) number(raw []byte) float64 {
	switch {
	case e.kind == 'i':
		return float64(e.signed(raw))
	case e.kind != 'f':
		return float64(e.bits(raw))
	case e.size == 2:
		return halfFloat(e.order.Uint16(raw))
	case e.size == 4:
		return float64(math.Float32frombits(e.order.Uint32(raw)))
	}
	return math.Float64frombits(e.order.Uint64(raw))
}

func halfFloat(bits uint16) float64 {
	sign := float64(1 - 2*int(bits>>15))
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
