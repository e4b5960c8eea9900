package kernel

import (
	"unsafe"

	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// staging holds the codes of simd.StripWidth slots for a span of examples, on their way into a tile. Here a word has
// 32 examples of one feature, while the counters want it the other way round.
//
// For a strip, a slot's words follow each other. For a wide tile, those of simd.Lanes slots share each vector.
type staging [simd.StripWidth * simd.MaxPlanes]simd.Vector

// spanWords is the number of a slot's words in a span.
func (tl *tile) spanWords() int { return span / simd.Block * int(tl.planes) }

// wordsOf returns where the words of a slot go, and how far apart.
func (s *staging) wordsOf(tl *tile, slot int) (words []uint32, stride int) {
	words = unsafe.Slice(&s[0][0], len(s)*simd.Lanes)
	if tl.strip != nil {
		return words[slot*tl.spanWords():], 1
	}
	return words[slot/simd.Lanes*simd.Lanes*tl.spanWords()+slot%simd.Lanes:], simd.Lanes
}

func (c *column) span(tl *tile, example int) []uint32 {
	words := c.words[example/span*tl.spanWords():]
	return words[:min(len(words), tl.spanWords())]
}

// set takes a slot's words from a column, for the span that begins at an example.
func (s *staging) set(tl *tile, slot int, c *column, example int) {
	words, stride := s.wordsOf(tl, slot)
	for i, word := range c.span(tl, example) {
		words[i*stride] = word
	}
}

// exchange copies a span of the slots from firstSlot on, to the tile or from it.
// A wide tile must not be transposed, and for a strip the staging must be.
func (s *staging) exchange(tl *tile, firstSlot, example, examples int, toTile bool) {
	planes := int(tl.planes)
	for block := range min(span, simd.Padded(examples)-example) / simd.Block {
		first := (example + block*simd.Block) * planes
		for half := 0; tl.strip == nil && half < simd.StripWidth/simd.Lanes; half++ {
			from := s[half*tl.spanWords()+block*planes:][:planes]
			to := tl.codes[first+(firstSlot/simd.Lanes+half)*planes:][:planes]
			if !toTile {
				from, to = to, from
			}
			copy(to, from)
		}
		for plane := 0; tl.strip != nil && plane < planes; plane++ {
			word := uint(block*planes + plane)
			for i := range simd.Block {
				from, to := &s[i*planes+int(word/simd.Lanes)][word%simd.Lanes], &tl.strip[first+i*planes+plane]
				if !toTile {
					from, to = to, from
				}
				*to = *from
			}
		}
	}
}

func (s *staging) transposeFor(isa simd.ISA, tl *tile) {
	for vector := 0; tl.strip != nil && vector < int(tl.planes); vector++ {
		isa.Transpose(s[vector:], int(tl.planes))
	}
}

// store moves the words into the slots from firstSlot on. A wide tile is to be transposed once it has all its slots.
func (s *staging) store(isa simd.ISA, tl *tile, firstSlot, example, examples int) {
	s.transposeFor(isa, tl)
	s.exchange(tl, firstSlot, example, examples, true)
}

// transpose turns a span of a wide tile from words of 32 examples into the examples' rows, or back.
func (tl *tile) transpose(isa simd.ISA, first, examples int) {
	for example := first; tl.strip == nil && example < min(first+span, examples); example += simd.Block {
		for plane := range int(tl.planes) {
			isa.Transpose(tl.codes[example*int(tl.planes)+plane:], int(tl.planes))
		}
	}
}

func (tl *tile) transposeAll(isa simd.ISA, examples int) {
	for first := 0; first < examples; first += span {
		tl.transpose(isa, first, examples)
	}
}

// unpack returns the columns of the first slots, and spoils the tile.
func (tl *tile) unpack(isa simd.ISA, slots, examples int) []*column {
	columns, s := make([]*column, slots), new(staging)
	for slot := range columns {
		columns[slot] = newColumn(tl.planes, examples)
		columns[slot].binning = tl.bins(slot)
	}
	for example := 0; example < examples; example += span {
		tl.transpose(isa, example, examples)
		for slot, c := range columns {
			if slot%simd.StripWidth == 0 {
				s.exchange(tl, slot, example, examples, false)
				s.transposeFor(isa, tl)
			}
			words, stride := s.wordsOf(tl, slot%simd.StripWidth)
			for i, to := 0, c.span(tl, example); i < len(to); i++ {
				to[i] = words[i*stride]
			}
		}
	}
	return columns
}
