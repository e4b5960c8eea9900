package qap

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// maxBytes is several times the size of a file of MaxSize with the longest numbers.
const maxBytes = 16 << 20

// Read reads a QAPLIB file: the size, and then the two matrices, with line ends anywhere.
func Read(path string) (*Problem, error) {
	text, err := infile.ReadText(path, maxBytes)
	if err != nil {
		return nil, infile.Error(path, err)
	}
	p, err := parse(text)
	return p, infile.Error(path, err)
}

func parse(text string) (*Problem, error) {
	numbers, firstLine, err := wholeNumbers(text)
	if err != nil {
		return nil, err
	}
	if len(numbers) == 0 {
		return nil, errors.New("the file is empty")
	}
	if numbers[0] < 1 || numbers[0] > MaxSize {
		return nil, fmt.Errorf("the first number is the size, and %d is out of range: "+
			"the limits are 1 and %d", numbers[0], MaxSize)
	}
	size := int(numbers[0])
	entries := numbers[1:]
	// Some collections put the best known cost beside the size.
	if firstLine == 2 && len(entries) == 2*size*size+1 {
		entries = entries[1:]
	}
	switch {
	case firstLine == 2 && len(entries) == size+1:
		return nil, errors.New("it looks like a solution (.sln): name the .dat file")
	case firstLine == 2 && len(numbers) == 2*size*size+1 && size > 1:
		return nil, errors.New("line 1: a second number stands beside the size: " +
			"if it is a known cost, an entry is missing; if it is an entry, move it to the next line")
	case len(entries) != 2*size*size:
		return nil, fmt.Errorf("two matrices of size %d have %d entries, and the file has %d",
			size, 2*size*size, len(entries))
	}
	rows := slices.Collect(slices.Chunk(entries, size))
	p := &Problem{Size: size, A: rows[:size:size], B: rows[size:]}
	return p, p.checkRange()
}

// wholeNumbers also returns how many of them stand in the first line that has any.
func wholeNumbers(text string) (numbers []int64, firstLine int, err error) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }
	for at, line := range infile.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsFuncSeq(line, separates) {
			number, err := strconv.ParseFloat(word, 64)
			if err != nil || number != math.Trunc(number) {
				return nil, 0, fmt.Errorf("line %d: %.40q is not a whole number", at, word)
			}
			if math.Abs(number) >= 1<<53 {
				return nil, 0, fmt.Errorf("line %d: %.40s is too large: the limit is 2^53", at, word)
			}
			numbers = append(numbers, int64(number))
		}
		if firstLine == 0 {
			firstLine = len(numbers)
		}
	}
	return numbers, firstLine, nil
}

// checkRange leaves room in 64 bits for the sums of the bound's prices.
func (p *Problem) checkRange() error {
	largest := func(matrix [][]int64) (most float64) {
		for _, row := range matrix {
			most = max(most, float64(slices.Max(row)), -float64(slices.Min(row)))
		}
		return most
	}
	if a, b := largest(p.A), largest(p.B); float64(p.Size*p.Size)*a*b > 1<<57 {
		return fmt.Errorf("entries of up to %.0f and %.0f are too large: "+
			"their product times the size squared must not exceed 2^57", a, b)
	}
	return nil
}
