//go:build !amd64 || purego

package simd

func accelerated() []ISA { return nil }
