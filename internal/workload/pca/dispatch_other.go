//go:build !amd64 || purego

package pca

func accelerated() kernels { return kernels{} }
