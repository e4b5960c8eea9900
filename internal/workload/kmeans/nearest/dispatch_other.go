//go:build !amd64 || purego

package nearest

func widest() ISA { return Go }

func assembly[T Value](ISA) routines[T] { return routines[T]{} }
