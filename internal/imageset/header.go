package imageset

import (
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

// The header is a Python dictionary, whose order and spacing vary by writer.
// npyio's parser expects one spelling and panics on a truncated header.
var (
	numpyTypeField  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	numpyOrderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	numpyShapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	numpyPlainType  = regexp.MustCompile(`^([<>|=]?)(b1|[ui][1248]|f[248]|[SU][1-9]\d{0,4})$`)
)

var idxElements = map[byte]element{
	0x08: {'u', 1, binary.BigEndian},
	0x09: {'i', 1, binary.BigEndian},
	0x0b: {'i', 2, binary.BigEndian},
	0x0c: {'i', 4, binary.BigEndian},
	0x0d: {'f', 4, binary.BigEndian},
	0x0e: {'f', 8, binary.BigEndian},
}

func isIDX(start []byte) bool {
	return len(start) >= 3 && start[0] == 0 && start[1] == 0 && idxElements[start[2]].size > 0
}

func readIDXHeader(r io.Reader) (*array, error) {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return nil, err
	}
	lengths := make([]uint32, magic[3])
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, err
	}
	a := &array{offset: 4 + 4*len(lengths), element: idxElements[magic[2]]}
	for _, length := range lengths {
		a.shape = append(a.shape, int(length))
	}
	return a, nil
}

func readNumpyHeader(r io.Reader) (*array, error) {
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
	a, err := parseNumpyDictionary(string(dictionary))
	if err != nil {
		return nil, err
	}
	a.offset = len(start) + lengthSize + len(dictionary)
	return a, nil
}

func parseNumpyDictionary(text string) (*array, error) {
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
	a := &array{element: element, fortran: order[1] == "True"}
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		length, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 wrote 24L
		if err != nil || length < 0 {
			return nil, fmt.Errorf("the NumPy header is damaged: %q in its shape is not a length", field)
		}
		a.shape = append(a.shape, length)
	}
	return a, nil
}

func parseNumpyType(name string) (element, error) {
	match := numpyPlainType.FindStringSubmatch(name)
	switch {
	case name == "":
		return element{}, errors.New("the array holds records; save the one field that you need")
	case strings.Contains(name, "O"):
		return element{}, errors.New("the array holds pickled Python objects; save it after .astype(str) for labels or np.stack for images")
	case match == nil:
		return element{}, fmt.Errorf("the NumPy type %q is not supported; use integers, floats, booleans or strings", name)
	}
	size, err := strconv.Atoi(match[2][1:])
	e := element{kind: match[2][0], size: size, order: binary.LittleEndian}
	if match[1] == ">" {
		e.order = binary.BigEndian
	}
	if e.kind == 'U' {
		e.size *= 4
	}
	return e, err
}
