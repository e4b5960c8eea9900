package simd

import (
	"math/bits"
	"slices"
)

const (
	// InnerBins is the number of bins of equal width in a Histogram. One more on each side takes all other values.
	InnerBins = MaxBins - 2
	// ScreenBatch is the most values that one Screen takes.
	ScreenBatch = 512
	// The assembly takes up to screenStep values at a time.
	screenStep = 128
	// A packed weight leaves its lowest bits for the bin and the class.
	indexBits = 7
)

// Screener makes histograms under one round's weights. It is read-only once they are set.
type Screener struct {
	// weights has, for each Lanes examples, the weights in the positive class, in the negative one, and packed.
	weights [][3]Vector
	// Packed weights are shifted right by so many bits, if the largest needs that.
	shift int
	// Slack is that of the sums which Fill writes.
	Slack Slack
}

// SetWeights takes signed weights, and a slack that has their totals and covers the rounding of exact sums.
func (s *Screener) SetWeights(weights []int32, exact Slack) {
	largest := max(slices.Max(weights), -slices.Min(weights))
	s.shift, s.Slack = max(0, bits.Len32(uint32(largest))+indexBits-32), exact
	for class := range s.Slack.Over {
		s.Slack.Over[class] += float32(len(weights)*(1<<s.shift-1)) * (1 + Tolerance)
	}
	if s.weights == nil {
		s.weights = make([][3]Vector, (len(weights)+screenStep-1)/screenStep*screenStep/Lanes)
	}
	for i, w := range weights {
		pos, neg, to := uint32(max(w, 0)), uint32(max(-w, 0)), &s.weights[i/Lanes]
		packed := (pos+neg)>>s.shift<<indexBits | uint32(w)>>31*MaxBins
		to[0][i%Lanes], to[1][i%Lanes], to[2][i%Lanes] = pos, neg, packed
	}
}

// Histogram is the weight of each class over a feature's values. A value from Origin on is in the bin that
// Bin names, which never falls as the value rises. So every cut lies inside one bin, or at an edge.
type Histogram struct {
	inner [2 * MaxBins]uint32 // by class, then by bin
	// reached is the weight from Origin on.
	reached       [2]int32
	Origin, Scale float32
}

// Bin is that of a value from Origin on. It is an inner one if it is less than InnerBins.
func (h *Histogram) Bin(value float32) float32 { return float32(value-h.Origin) * h.Scale }

// Batch is the working memory of Screen, which starts with the values. Those beyond the examples count for nothing.
type Batch struct {
	Values [ScreenBatch]float32
	kept   [ScreenBatch + Lanes]uint32
}

// Screen adds the values of the examples from first on, which is a multiple of ScreenBatch.
func (isa ISA) Screen(h *Histogram, s *Screener, b *Batch, first int) {
	weights := s.weights[first/Lanes:]
	values := b.Values[:min(ScreenBatch, len(weights)*Lanes)]
	if isa.asm != nil {
		pos, neg := isa.asm.screen(&h.inner, &values[0], &weights[0], len(values), h.Origin, h.Scale,
			&b.kept[0], &packing)
		h.reached[0], h.reached[1] = h.reached[0]+pos, h.reached[1]+neg
		return
	}
	for i, value := range values {
		if w := &weights[i/Lanes]; value >= h.Origin {
			h.reached[0], h.reached[1] = h.reached[0]+int32(w[0][i%Lanes]), h.reached[1]+int32(w[1][i%Lanes])
			if bin, packed := h.Bin(value), w[2][i%Lanes]; bin < InnerBins {
				h.inner[packed&MaxBins|uint32(bin)] += packed >> indexBits
			}
		}
	}
}

// Fill writes a histogram into a lane of sums with MaxBins, whose first bin has the values below Origin.
func (s *Screener) Fill(sums *[MaxBins / Bins]Sums, lane int, h *Histogram) {
	for class, after := range h.reached {
		for bin, weight := range h.inner[class*MaxBins:][:InnerBins+1] {
			sums[bin/Bins][class][bin%Bins][lane%Lanes] = float32(after)
			after -= int32(weight << s.shift)
		}
	}
}
