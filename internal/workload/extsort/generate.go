package extsort

import (
	"bufio"
	"cmp"
	"io"
	"math/rand/v2"
)

const (
	// MinSampleSize leaves room for a key and a newline.
	MinSampleSize = keyDigits + 1

	keyDigits = 8
	base      = 64 // The digits are the characters from '0' on.
	keys      = 1 << (6 * keyDigits)
)

// Sample describes lines of random text to sort.
type Sample struct {
	Records    int64
	RecordSize int
	// Presorted is the share of the chunks that are in order. RunSize is the size of a chunk, as in Options.
	Presorted float64
	RunSize   int64
	Seed      uint64
}

// Write writes the lines, which depend only on the Sample.
func (s Sample) Write(w io.Writer) error {
	random, out := rand.New(rand.NewPCG(s.Seed, 0)), bufio.NewWriterSize(w, writeBuffer)
	chunk := aligned(cmp.Or(s.RunSize, defaultRunSize) / int64(s.RecordSize))
	chunks := ceilDiv(s.Records, chunk)
	toSort := int64(s.Presorted*float64(chunks) + 0.5)
	line := make([]byte, s.RecordSize)
	for left := s.Records; left > 0; left, chunks = left-chunk, chunks-1 {
		count, presorted := min(left, chunk), random.Int64N(chunks) < toSort
		if presorted {
			toSort--
		}
		for i := range count {
			key := random.Int64N(keys)
			if gap := keys / count; presorted {
				key = i*gap + key%gap
			}
			putDigits(line[:keyDigits], uint64(key))
			for rest := line[keyDigits:]; len(rest) > 0; rest = rest[min(keyDigits, len(rest)):] {
				putDigits(rest[:min(keyDigits, len(rest))], random.Uint64())
			}
			line[len(line)-1] = '\n'
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func putDigits(digits []byte, number uint64) {
	for i := len(digits) - 1; i >= 0; i-- {
		digits[i], number = '0'+byte(number%base), number/base
	}
}
