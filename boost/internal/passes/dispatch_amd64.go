//go:build !purego

package passes

const hasAssembly = true
