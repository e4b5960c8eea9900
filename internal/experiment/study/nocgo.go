//go:build !cgo

package study

// HasMPI says whether this build is linked with an MPI library, which takes cgo.
const HasMPI = false
