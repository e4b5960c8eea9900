//go:build !(amd64 || arm64) || purego

package simd

func accelerated() []ISA { return nil }
