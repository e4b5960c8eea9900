package infile

import (
	"fmt"
	"io"
)

// inflation limits what gzip may unpack to: any file to floor bytes, and beyond that to ratio times its size.
type inflation struct{ floor, ratio int64 }

// What is read whole has the lower limit, as it takes many times its size once it is parsed.
var streamed, whole = inflation{64 << 20, 500}, inflation{16 << 20, 100}

func (i inflation) limit(f *File) int64 { return max(i.floor, i.ratio*f.storedSize) }

func (i inflation) Error() string {
	return fmt.Sprintf("it unpacks to over %d times its size; if that is right, unpack it with gunzip", i.ratio)
}

// limitedReader fails when its budget is spent, where io.LimitedReader would feign the end.
type limitedReader struct {
	io.Reader
	left int64
}

func (r *limitedReader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, streamed
	}
	n, err := r.Reader.Read(p)
	r.left -= int64(n)
	return n, err
}
