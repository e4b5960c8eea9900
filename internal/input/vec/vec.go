// Package vec reads and writes the .vec files of opencv_createsamples.
package vec

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

const (
	headerSize = 12
	maxArea    = 1 << 20
	sniffed    = 512 // bytes
)

// File is the content of a .vec, which stores the area of its crops but not their shape.
type File struct {
	Area int
	// Declared is the header's count. OpenCV writes its -num flag there, whatever it then finds.
	Declared int
	// Unread counts the bytes after the last crop.
	Unread int64
	Pixels []uint8
}

// Len is the number of crops.
func (f *File) Len() int { return len(f.Pixels) / f.Area }

// Is reports whether a file is meant as a .vec, by its name or else by its content.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if strings.EqualFold(filepath.Ext(path), ".vec") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, sniffed)
	length, _ := io.ReadFull(file, start) // a short file is judged by what it has
	return startsLikeVec(start[:length])
}

// startsLikeVec looks for 8-bit pixels in 16-bit fields, as the format has no magic number.
func startsLikeVec(start []byte) bool {
	if len(start) < headerSize {
		return false
	}
	area := int(binary.LittleEndian.Uint32(start[4:]))
	end := min(headerSize+1+2*area, sniffed)
	if area < minSide*minSide || area > maxArea || len(start) < end {
		return false
	}
	for high := headerSize + 2; high < end; high += 2 {
		if start[high] != 0 {
			return false
		}
	}
	return true
}

// Load reads the file at path. Its errors name the file.
func Load(path string) (*File, error) {
	f, err := load(path)
	return f, infile.Error(path, err)
}

func load(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return decode(bufio.NewReaderSize(file, 1<<16), info.Size())
}

// decode reads a .vec of size bytes, and allocates for no more crops than those can hold.
func decode(r io.Reader, size int64) (*File, error) {
	if size < headerSize {
		return nil, fmt.Errorf("truncated: the header of a .vec has %d bytes, and the file only %d", headerSize, size)
	}
	var header struct{ Count, Area, Ignored int32 }
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	f := &File{Area: int(header.Area), Declared: int(header.Count)}
	switch {
	case f.Area < 1 || f.Area > maxArea:
		return nil, fmt.Errorf("not a .vec: the header claims crops of %d pixels, and the limit is %d", f.Area, maxArea)
	case f.Declared < 1:
		return nil, fmt.Errorf("the header declares %d crops", f.Declared)
	}
	recordSize := int64(1 + 2*f.Area)
	count := min(int64(f.Declared), (size-headerSize)/recordSize)
	if count == 0 {
		return nil, fmt.Errorf("it declares %d crops of %d pixels, but its %d bytes hold none",
			f.Declared, f.Area, size)
	}
	f.Unread, f.Pixels = size-headerSize-count*recordSize, make([]uint8, 0, int(count)*f.Area)
	record := make([]byte, recordSize)
	for i := range count {
		if _, err := io.ReadFull(r, record); err != nil {
			return nil, fmt.Errorf("crop %d: %w", i, err)
		}
		for at := 1; at < len(record); at += 2 {
			// OpenCV drops the high byte, and so trains on noise when the records are out of step.
			if record[at+1] != 0 {
				return nil, fmt.Errorf("crop %d is damaged: it holds %d, and pixels are from 0 to 255",
					i, int16(binary.LittleEndian.Uint16(record[at:])))
			}
			f.Pixels = append(f.Pixels, record[at])
		}
	}
	return f, nil
}

// Write writes crops as opencv_createsamples does.
func Write(w io.Writer, crops haar.Images) error {
	area := crops.Width * crops.Height
	if err := binary.Write(w, binary.LittleEndian, [3]int32{int32(crops.Len()), int32(area)}); err != nil {
		return err
	}
	record := make([]byte, 1+2*area)
	for i := range crops.Len() {
		for at, pixel := range crops.At(i) {
			record[1+2*at] = pixel
		}
		if _, err := w.Write(record); err != nil {
			return err
		}
	}
	return nil
}
