package simd

import "math"

// Capped sums the weights, and their magnitudes up to most each. The slice has room for Lanes more, which are zero.
func (isa ISA) Capped(weights []int32, most int32) (signed, mass int64) {
	if isa.asm != nil && isa.asm.capped != nil && len(weights) > 0 {
		sum, magnitudes := isa.asm.capped(&weights[:len(weights)+Lanes][0], len(weights), most)
		return int64(sum), int64(magnitudes)
	}
	for _, w := range weights {
		signed, mass = signed+int64(w), mass+int64(min(max(w, -w), most))
	}
	return signed, mass
}

// Pack stores each positive weight in the lower half of a word and each negative one's magnitude in the upper, so
// that one addition tallies both classes. Both slices have room for Lanes more items, and those weights are zero.
func (isa ISA) Pack(packed []uint64, weights []int32) {
	if size := len(weights) + Lanes; isa.asm != nil && isa.asm.pack != nil {
		isa.asm.pack(&packed[:size][0], &weights[:size][0], len(weights))
		return
	}
	for i, w := range weights {
		packed[i] = uint64(max(w, 0)) | uint64(max(-w, 0))<<32
	}
}

// TrackBatch is the most examples that one Track takes. Its sums then round by less than TrackTolerance.
const TrackBatch, TrackTolerance = 1024, 2e-5

// TrackUnits leaves room for a class below an example's number.
const TrackUnits = 32

// Tracked are approximate weights without their signs. The slices' length is a multiple of Lanes.
type Tracked struct {
	Approx  []float32
	Classes []int8 // 0 for the positive class, -1 for the negative
	Weights []int32
}

// Corrections is what Track has done to a batch.
type Corrections struct {
	Count int
	// Rows has each corrected example times TrackUnits, plus 1 in the negative class.
	Rows [TrackBatch + Lanes]uint32
	// Units is the size of each correction, which is not zero.
	Units [TrackBatch + Lanes]int32
	// Over and Under sum, for each class, by how much approximate weights now lie above and below the true ones.
	Over, Under [2]float64
	// Strayed says that a weight's sign contradicts its class.
	Strayed bool
}

// Track takes the batch of examples that starts at first. It scales each approximate weight by its class's keep, and
// if that leaves it a unit or more from the true weight, adds the nearest whole number of units. That rounds by at most
// 2^-22 of the scaled weight and of the correction, plus 2^-22.
func (isa ISA) Track(c *Corrections, t Tracked, first int, keep [2]float32, unit float32) {
	end := min(first+TrackBatch, len(t.Approx))
	t = Tracked{t.Approx[first:end], t.Classes[first:end], t.Weights[first:end]}
	var errors [4][8]float32 // over by class, then under by class
	if isa.asm == nil || isa.asm.track == nil {
		c.trackGo(&errors, t, first, keep, unit)
	} else {
		var rows [8]uint32
		for lane := range rows {
			rows[lane] = uint32(first+lane) * TrackUnits
		}
		factors := [5][Lanes]float32{filled(keep[0]), filled(keep[1]), filled(unit), filled(1 / unit), filled(1)}
		count, strays := isa.asm.track(&t.Approx[0], &t.Weights[0], &t.Classes[0], end-first,
			hidden(&rows), hidden(&factors), &c.Rows[0], &c.Units[0], hidden(&errors), &packing)
		c.Count, c.Strayed = count, strays != 0
	}
	c.Over, c.Under = [2]float64{}, [2]float64{}
	for class := range 2 {
		for lane := range 8 {
			c.Over[class] += float64(errors[class][lane])
			c.Under[class] += float64(errors[2+class][lane])
		}
	}
}

func (c *Corrections) trackGo(errors *[4][8]float32, t Tracked, first int, keep [2]float32, unit float32) {
	count, signs, perUnit := 0, int32(0), 1/unit
	for i, approx := range t.Approx {
		negative := int32(t.Classes[i])
		whole, class := t.Weights[i]^negative-negative, negative&1
		weight := float32(whole)
		signs |= whole
		approx = float32(float32(keep[class]*approx)+1) - 1 // This flushes to zero what would become a slow subnormal.
		if off := (weight - approx) * perUnit; off >= 1 || off <= -1 {
			units := int32(math.RoundToEven(float64(off)))
			c.Rows[count], c.Units[count] = uint32(first+i)*TrackUnits+uint32(class), units
			approx, count = approx+float32(float32(units)*unit), count+1
		}
		t.Approx[i] = approx
		errors[class][i%8] += greater(approx-weight, 0)
		errors[2+class][i%8] += greater(weight-approx, 0)
	}
	c.Count, c.Strayed = count, signs < 0
}
