//go:build !purego

package nearest

import "golang.org/x/sys/cpu"

func widest() ISA {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return Go
	case x.HasAVX512VNNI && x.HasAVX512VL && x.HasAVX512DQ:
		return AVX512
	}
	return AVX2
}

func assembly[T Value](isa ISA) routines[T] {
	r := routines[T]{
		lengths: lengthsAVX2, score: scoreAVX2, quantise: quantiseAVX2, scoreShorts: scoreShortsAVX2, judge: judgeAVX2,
	}
	if isa == AVX512 {
		r.scoreShorts = scoreShortsAVX512
	}
	switch r := any(&r).(type) {
	case *routines[float64]:
		r.pack, r.add, r.measure = packDoublesAVX2, addDoublesAVX2, measureDoublesAVX2
	case *routines[float32]:
		r.pack, r.add, r.measure = packFloatsAVX2, addFloatsAVX2, measureFloatsAVX2
	case *routines[uint8]:
		r.pack, r.add, r.measure = packBytesAVX2, addBytesAVX2, measureBytesAVX2
	}
	return r
}
