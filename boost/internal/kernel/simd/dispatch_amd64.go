//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func accelerated() []ISA {
	var sets []ISA
	if x := cpu.X86; x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX2 {
		sets = append(sets, ISA{"avx512", avx512()})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT {
		sets = append(sets, ISA{"avx2", avx2()})
	}
	return sets
}

func avx512() *routines {
	r := &routines{
		tally: tallyAVX512, filter: filterAVX512, exchange: exchangeAVX512,
		encode: encodeAVX512, transpose: transposeAVX512, count: countAVX512, fold: foldAVX512,
		countStrip: countStripAVX2, pack: packAVX2, capped: cappedAVX2, track: trackAVX2,
	}
	r.combine[0][0], r.combine[0][1] = combineWide6AVX512, combineWide9AVX512
	r.combine[1][0], r.combine[1][1] = combineNarrow6AVX512, combineNarrow9AVX512
	r.scan[Error][0], r.scan[Error][1] = scanError16AVX512, scanError32AVX512
	r.scan[Squared][0], r.scan[Squared][1] = scanSquared16AVX512, scanSquared32AVX512
	r.scan[Root][0], r.scan[Root][1] = scanRoot16AVX512, scanRoot32AVX512
	r.bound[Error], r.bound[Squared], r.bound[Root] = boundErrorAVX512, boundSquaredAVX512, boundRootAVX512
	return r
}

func avx2() *routines {
	r := &routines{
		tally: tallyAVX2, filter: filterAVX2, extract: extractAVX2, exchange: exchangeAVX2,
		encode: encodeAVX2, transpose: transposeAVX2, count: countAVX2, fold: foldAVX2,
		countStrip: countStripAVX2, pack: packAVX2, capped: cappedAVX2, track: trackAVX2,
	}
	r.combine[0][0], r.combine[0][1] = combineWide6AVX2, combineWide9AVX2
	r.combine[1][0], r.combine[1][1] = combineNarrow6AVX2, combineNarrow9AVX2
	r.scan[Error][0], r.scan[Error][1] = scanError16AVX2, scanError32AVX2
	r.scan[Squared][0], r.scan[Squared][1] = scanSquared16AVX2, scanSquared32AVX2
	r.scan[Root][0], r.scan[Root][1] = scanRoot16AVX2, scanRoot32AVX2
	r.bound[Error], r.bound[Squared], r.bound[Root] = boundErrorAVX2, boundSquaredAVX2, boundRootAVX2
	return r
}
