//go:build !purego

package pca

import "golang.org/x/sys/cpu"

func accelerated() kernels {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return kernels{multiplyAVX2, packUint8AVX2, packFloat32AVX2, packFloat64AVX2}
	}
	return kernels{}
}
