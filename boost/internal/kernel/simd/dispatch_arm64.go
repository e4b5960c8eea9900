//go:build !purego

package simd

import "unsafe"

// counterBytes tells the assembly how far apart the counters of products lie.
const counterBytes = unsafe.Sizeof(counter{})

// shuffles lists, for each mask of four lanes, the bytes of the lanes that are set. NEON uses it in place of packing.
var shuffles = func() (table [16][16]uint8) {
	for mask := range table {
		for i := range table[mask] {
			table[mask][i] = 4*packing[mask][i/4] + uint8(i%4)
		}
	}
	return table
}()

// Go requires NEON of every arm64 processor.
func accelerated() []ISA { return []ISA{{"neon", neon()}} }

// neon has one loop for all the variants of a routine, and passes it the variant.
func neon() *routines {
	r := &routines{
		tally: tallyNEON, filter: filterNEON, exchange: exchangeNEON, transpose: transposeNEON, screen: screenNEON,
	}
	for i := range r.count {
		planes := MinPlanes + Planes(i)
		r.encode[i] = func(words *uint32, stride int, values *float32, blocks int, tree *float32) {
			encodeNEON(words, stride, values, blocks, tree, planes)
		}
		r.count[i] = func(counters, _ *Vector, upper int, codes *Vector, rows *uint32, blocks int) {
			countNEON(counters, upper, codes, rows, blocks, planes)
		}
		r.fold[i] = func(sums *float32, counters *Vector, factors *[2][16]float32, groups int) {
			foldNEON(sums, counters, factors, groups, planes.Bins())
		}
	}
	for part := range r.countStrip {
		r.countStrip[part] = func(counters, _ *Vector, upper int, codes, rows *uint32, blocks int,
			absent *[3][8]uint32, _ *Vector,
		) {
			countStripNEON(counters, upper, codes, rows, blocks, absent, part)
		}
	}
	for narrow := range r.combine {
		for many := range r.combine[narrow] {
			r.combine[narrow][many] = func(dst, scale *float32, n int, table *byte,
				offsets *[9]int, factors *[9]int32, least int32,
			) {
				combineNEON(dst, scale, n, table, offsets, factors, least, narrow, many)
			}
		}
	}
	for loss := range r.bound {
		r.bound[loss] = func(bounds, byBin, sums *float32, skip *uint32, box *[7][16]float32, groups, parts int) {
			boundNEON(bounds, byBin, sums, skip, box, groups, parts, Loss(loss))
		}
	}
	return r
}

//go:noescape
func boundNEON(bounds, byBin, sums *float32, skip *uint32, box *[7][16]float32, groups, parts int, loss Loss)

//go:noescape
func combineNEON(dst, scale *float32, n int, table *byte, offsets *[9]int, factors *[9]int32, least int32,
	narrow, many int)

//go:noescape
func countNEON(counters *Vector, upper int, codes *Vector, rows *uint32, blocks int, planes Planes)

//go:noescape
func countStripNEON(counters *Vector, upper int, codes, rows *uint32, blocks int, absent *[3][8]uint32, part int)

//go:noescape
func encodeNEON(words *uint32, stride int, values *float32, blocks int, tree *float32, planes Planes)

//go:noescape
func exchangeNEON(rows *[16]float32, pairs *[2]uint16, n int)

//go:noescape
func filterNEON(keptValues, values *float32, keptWeights, weights *int32, n int, low, high float32,
	_ *[256][8]uint8) int

//go:noescape
func foldNEON(sums *float32, counters *Vector, factors *[2][16]float32, groups, bins int)

//go:noescape
func screenNEON(histogram *[128]uint32, values *float32, weights *[3]Vector, n int, origin, scale float32,
	kept *uint32, _ *[256][8]uint8) (pos, neg int32)

//go:noescape
func tallyNEON(values *float32, weights *int32, n int, pivot float32) (signed, mass int32)

//go:noescape
func transposeNEON(rows *Vector, stride int)
