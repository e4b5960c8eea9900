//go:build !cgo

package mpi

import (
	"errors"

	"github.com/gridboost/gridboost/comm"
)

// World cannot be had in a build without cgo.
type World struct{ comm.Elastic }

// Init fails, because this build has no MPI.
func Init() (*World, error) {
	return nil, errors.New("this program was built without MPI (CGO_ENABLED=0): run it without a launcher, " +
		"or install Open MPI's development files and rebuild it with CGO_ENABLED=1")
}

// InitElastic fails as Init does.
func InitElastic() (*World, error) { return Init() }

// Adopt fails as Init does.
func Adopt(int) (*World, error) { return Init() }

// NeverExit does nothing.
func (*World) NeverExit() {}

// Close does nothing.
func (*World) Close() error { return nil }

// Library is the function Library.
func (*World) Library() string { return Library() }

// Transport is empty.
func (*World) Transport() string { return "" }

// Library says that there is none.
func Library() string { return "no MPI (built without cgo)" }
