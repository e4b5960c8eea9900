package ndarray

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const (
	numpyMagic     = "\x93NUMPY"
	maxNumpyHeader = 1 << 16
)

// ErrFormat means that a file is in neither format.
var ErrFormat = errors.New("not a NumPy or IDX file")

// ErrShortHeader means that a file ends before its elements begin.
var ErrShortHeader = errors.New("truncated: the file ends inside its header")

// Header describes an array.
type Header struct {
	Shape   []int
	Element Element
	// Fortran says that the first index runs fastest.
	Fortran bool
	// Offset is where the elements begin.
	Offset int
}

// The header is a Python dictionary, whose order and spacing vary by writer.
// npyio's parser expects one spelling and panics on a truncated header.
var (
	numpyTypeField  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	numpyOrderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	numpyShapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	numpyPlainType  = regexp.MustCompile(`^([<>|=]?)(b1|[ui][1248]|f[248]|[SU][1-9]\d{0,4})$`)
)

var idxElements = map[byte]Element{
	0x08: {'u', 1, false},
	0x09: {'i', 1, false},
	0x0b: {'i', 2, true},
	0x0c: {'i', 4, true},
	0x0d: {'f', 4, true},
	0x0e: {'f', 8, true},
}

// ReadHeader reads up to the first element. It does not check the shape.
func ReadHeader(r *bufio.Reader) (*Header, error) {
	var read func(io.Reader) (*Header, error)
	switch start, _ := r.Peek(len(numpyMagic)); {
	case len(start) > 0 && strings.HasPrefix(numpyMagic, string(start)):
		read = readNumpyHeader
	case isIDX(start):
		read = readIDXHeader
	default:
		return nil, ErrFormat
	}
	h, err := read(r)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, ErrShortHeader
	}
	return h, err
}

func isIDX(start []byte) bool {
	return len(start) >= 3 && start[0] == 0 && start[1] == 0 && idxElements[start[2]].Size > 0
}

func readIDXHeader(r io.Reader) (*Header, error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return nil, err
	}
	lengths := make([]uint32, magic[3])
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, err
	}
	h := &Header{Offset: 4 + 4*len(lengths), Element: idxElements[magic[2]]}
	for _, length := range lengths {
		h.Shape = append(h.Shape, int(length))
	}
	return h, nil
}

func readNumpyHeader(r io.Reader) (*Header, error) {
	var start [len(numpyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, err
	}
	lengthSize := 4
	switch version := start[len(numpyMagic)]; version {
	case 1:
		lengthSize = 2
	case 2, 3:
	default:
		return nil, fmt.Errorf("version %d of the NumPy format is not known", version)
	}
	var lengthBytes [4]byte
	if _, err := io.ReadFull(r, lengthBytes[:lengthSize]); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint32(lengthBytes[:])
	if length > maxNumpyHeader {
		return nil, fmt.Errorf("the NumPy header is damaged: it claims to be %d bytes long", length)
	}
	dictionary := make([]byte, length)
	if _, err := io.ReadFull(r, dictionary); err != nil {
		return nil, err
	}
	h, err := parseNumpyDictionary(string(dictionary))
	if err != nil {
		return nil, err
	}
	h.Offset = len(start) + lengthSize + len(dictionary)
	return h, nil
}

func parseNumpyDictionary(text string) (*Header, error) {
	typeName := numpyTypeField.FindStringSubmatch(text)
	order := numpyOrderField.FindStringSubmatch(text)
	shape := numpyShapeField.FindStringSubmatch(text)
	if typeName == nil || order == nil || shape == nil {
		return nil, errors.New("the NumPy header is damaged: it lacks descr, fortran_order or shape")
	}
	element, err := parseNumpyType(typeName[1])
	if err != nil {
		return nil, err
	}
	h := &Header{Element: element, Fortran: order[1] == "True"}
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		length, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 wrote 24L
		if err != nil || length < 0 {
			return nil, fmt.Errorf("the NumPy header is damaged: %q in its shape is not a length", field)
		}
		h.Shape = append(h.Shape, length)
	}
	return h, nil
}

func parseNumpyType(name string) (Element, error) {
	match := numpyPlainType.FindStringSubmatch(name)
	switch {
	case name == "":
		return Element{}, errors.New("the array holds records; save the one field that you need")
	case strings.Contains(name, "O"):
		return Element{}, errors.New("the array holds pickled Python objects; " +
			"save it after .astype(str) for labels or np.stack for images")
	case match == nil:
		return Element{}, fmt.Errorf("the NumPy type %q is not supported; "+
			"use integers, floats, booleans or strings", name)
	}
	size, err := strconv.Atoi(match[2][1:])
	e := Element{Kind: match[2][0], Size: size}
	if e.Kind == 'U' {
		e.Size *= 4
	}
	e.BigEndian = match[1] == ">" && e.Size > 1
	return e, err
}
