//go:build !linux

package shm

import "errors"

func create(int) ([]byte, int, error)  { return nil, 0, errors.ErrUnsupported }
func attach(int, bool) ([]byte, error) { return nil, errors.ErrUnsupported }
func detach([]byte)                    {}
func protect([]byte)                   {}
func scope() string                    { return "" }
