package reduce

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Extent is a stretch of a file, cut into chunks of ChunkSize bytes. The last may be shorter.
type Extent struct {
	File         int
	Offset, Size int64
	ChunkSize    int
}

// Chunk is what is folded at a time.
type Chunk struct {
	// Number counts through all the extents, and Extent is the place of its own in the index.
	Number, Extent int
	File           int
	Offset         int64
	Size           int
}

// index finds chunks by number, without a list of them.
type index struct {
	extents []Extent
	ends    []int // the number of chunks up to each extent's end
}

func newIndex(extents []Extent, files []File) (*index, error) {
	if len(extents) == 0 {
		return nil, errors.New("the index has no chunks")
	}
	x, chunks := &index{extents: extents}, int64(0)
	for i, e := range extents {
		inside := e.File >= 0 && e.File < len(files) && e.Offset >= 0 && e.Size <= files[e.File].Size-e.Offset
		if !inside || e.Size <= 0 || e.ChunkSize <= 0 {
			return nil, fmt.Errorf("extent %d of the index, %+v, is empty or lies outside the files", i, e)
		}
		if chunks += (e.Size-1)/int64(e.ChunkSize) + 1; chunks > math.MaxInt32 {
			return nil, fmt.Errorf("the index has more than %d chunks", math.MaxInt32)
		}
		x.ends = append(x.ends, int(chunks))
	}
	return x, nil
}

func (x *index) len() int { return x.ends[len(x.ends)-1] }

func (x *index) chunk(number int) Chunk {
	i, _ := slices.BinarySearch(x.ends, number+1)
	e, within := x.extents[i], number
	if i > 0 {
		within -= x.ends[i-1]
	}
	skipped := int64(within) * int64(e.ChunkSize)
	size := int(min(int64(e.ChunkSize), e.Size-skipped))
	return Chunk{Number: number, Extent: i, File: e.File, Offset: e.Offset + skipped, Size: size}
}

// fingerprint hashes the index for checkpoints, as a line of four decimal numbers for each extent. It lists the
// fields itself, so that a change to Extent leaves old checkpoints valid.
func fingerprint(index []Extent) string {
	var text []byte
	for _, e := range index {
		text = fmt.Appendln(text, e.File, e.Offset, e.Size, e.ChunkSize)
	}
	return digest(text)
}

// digest is the SHA-256 of the data's length, on a line of its own, and then the data. Checkpoints hold it.
func digest(data []byte) string {
	hash := sha256.New()
	fmt.Fprintln(hash, len(data))
	hash.Write(data)
	return fmt.Sprintf("%x", hash.Sum(nil))
}
