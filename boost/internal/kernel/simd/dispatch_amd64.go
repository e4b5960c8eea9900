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
		transpose: transposeAVX512, screen: screenAVX512,
		countStrip: avx2().countStrip, pack: packAVX2, capped: cappedAVX2, track: trackAVX2,
	}
	r.encode[0], r.encode[1], r.encode[2] = encode4AVX512, encode5AVX512, encode6AVX512
	r.count[0], r.count[1], r.count[2] = count4AVX512, count5AVX512, count6AVX512
	r.fold[0], r.fold[1], r.fold[2] = fold4AVX512, fold5AVX512, fold6AVX512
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
		transpose: transposeAVX2, screen: screenAVX2, pack: packAVX2, capped: cappedAVX2, track: trackAVX2,
	}
	r.encode[0], r.encode[1], r.encode[2] = encode4AVX2, encode5AVX2, encode6AVX2
	r.count[0], r.count[1], r.count[2] = count4AVX2, count5AVX2, count6AVX2
	r.fold[0], r.fold[1], r.fold[2] = fold4AVX2, fold5AVX2, fold6AVX2
	r.countStrip[0], r.countStrip[1] = countStrip0AVX2, countStrip1AVX2
	r.countStrip[2], r.countStrip[3] = countStrip2AVX2, countStrip3AVX2
	r.combine[0][0], r.combine[0][1] = combineWide6AVX2, combineWide9AVX2
	r.combine[1][0], r.combine[1][1] = combineNarrow6AVX2, combineNarrow9AVX2
	r.scan[Error][0], r.scan[Error][1] = scanError16AVX2, scanError32AVX2
	r.scan[Squared][0], r.scan[Squared][1] = scanSquared16AVX2, scanSquared32AVX2
	r.scan[Root][0], r.scan[Root][1] = scanRoot16AVX2, scanRoot32AVX2
	r.bound[Error], r.bound[Squared], r.bound[Root] = boundErrorAVX2, boundSquaredAVX2, boundRootAVX2
	return r
}
