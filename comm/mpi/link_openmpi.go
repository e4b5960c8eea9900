//go:build !mpich

package mpi

// Each library has its own file because Go's build cache does not notice a change of pkg-config line alone.

// #cgo pkg-config: ompi-c
import "C"
