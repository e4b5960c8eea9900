package backgrounds

import (
	"image"
	"slices"
)

const (
	// batchPixels is about how many pixels a thread decodes in one batch.
	batchPixels = 1 << 20
	// pictureBytes is what a picture takes beside its pixels.
	pictureBytes = 128
	// decodingBytes is what a pixel takes in a batch: its file, its colours, and grey three times.
	decodingBytes = 8
)

// batchLen is how many of n pictures to load at a time: enough to keep the threads busy.
func batchLen(n, threads int, pixels func(i int) int) (count int) {
	for total := 0; count < n && (count < threads || total < max(threads, 1)*batchPixels); count++ {
		total += pixels(count) + pictureBytes
	}
	return count
}

func keptBytes(size image.Point) int64 { return int64(area(size)) + pictureBytes }

// KeptBytes is the memory that would hold all pictures.
func KeptBytes(sizes []image.Point) (bytes int64) {
	for _, size := range sizes {
		bytes += keptBytes(size)
	}
	return bytes
}

// RoomBytes is the most that one of several workers can use for keeping pictures. It is twice its share, as
// some work goes to whichever worker is free, and a few pictures, as workers' ranges end within them.
func RoomBytes(sizes []image.Point, workers int) int64 {
	const few = 4
	all := KeptBytes(sizes)
	return min(all, 2*all/int64(max(workers, 1))+largestBytes(sizes, few))
}

// LoadingBytes is the memory for one batch. A batch is at most all pictures.
func LoadingBytes(sizes []image.Point, threads int) int64 {
	threads = max(threads, 1)
	return decodingBytes * min(KeptBytes(sizes), largestBytes(sizes, threads)+int64(threads)*batchPixels/2)
}

// largestBytes is the memory of the largest few pictures.
func largestBytes(sizes []image.Point, few int) (bytes int64) {
	largest := make([]int64, few) // in ascending order
	for _, size := range sizes {
		if each := keptBytes(size); each > largest[0] {
			bytes += each - largest[0]
			largest[0] = each
			slices.Sort(largest)
		}
	}
	return bytes
}
