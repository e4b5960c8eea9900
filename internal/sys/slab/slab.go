// Package slab cuts short slices from larger blocks, so that each needs no allocation of its own.
// Nothing is ever reused: the garbage collector frees a block once all its slices are gone.
package slab

// blockItems is small, as every virtual rank has blocks of its own.
const blockItems = 2048

// Slab is ready to use as it is. It serves one goroutine.
type Slab[T byte | float64] struct{ free []T }

// Take returns n zeros, or nil for none.
func (s *Slab[T]) Take(n int) (taken []T) {
	switch {
	case n == 0:
		return nil
	case n > blockItems/8:
		return make([]T, n)
	case n > len(s.free):
		s.free = make([]T, blockItems)
	}
	taken, s.free = s.free[:n:n], s.free[n:]
	return taken
}
