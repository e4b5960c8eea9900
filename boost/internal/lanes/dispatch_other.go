//go:build !amd64 || purego

package lanes

func avx2() *routines { return nil }
