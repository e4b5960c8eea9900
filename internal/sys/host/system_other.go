//go:build !linux && !darwin

package host

func affinity() []int { return nil }

func systemMemory() int64 { return unlimited }
