// Package floatbytes lets numbers be read, written and hashed without a copy.
package floatbytes

import "unsafe"

// Of returns the memory of the values, in the machine's byte order.
func Of(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}
