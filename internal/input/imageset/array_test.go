package imageset

import (
	"encoding/binary"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/ndarray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

func TestArrayFormatsGiveTheSamePixels(t *testing.T) {
	t.Chdir(t.TempDir())
	const count, height, width = 3, 2, 5
	pixels := noise(count * height * width)
	var rgb, rgba, planes, columns []uint8
	for i, level := range pixels {
		rgb = append(rgb, level, level, level)
		rgba = append(rgba, level, level, level, 255)
		columns = append(columns, pixels[i%count*height*width+i/count%height*width+i/count/height])
	}
	for example := range slices.Chunk(pixels, height*width) {
		planes = slices.Concat(planes, example, example, example)
	}
	little, big := binary.LittleEndian, binary.BigEndian
	labels := put(t, "labels", idxFile([]byte{4, 9, 7}, count))
	for name, file := range map[string][]byte{
		"uint8":          numpyFile("|u1", "3, 2, 5", pixels),
		"python 2":       numpyFile("|u1", "3L,2L,5L", pixels),
		"int16":          numpyFile(">i2", "3, 2, 5", stored[int16](t, big, pixels, 1)),
		"uint32":         numpyFile("<u4", "3, 2, 5", stored[uint32](t, little, pixels, 1)),
		"int64":          numpyFile("<i8", "3, 2, 5", stored[int64](t, little, pixels, 1)),
		"whole floats":   numpyFile(">f8", "3, 2, 5", stored[float64](t, big, pixels, 1)),
		"unit floats":    numpyFile("<f4", "3, 2, 5", stored[float32](t, little, pixels, 255)),
		"one channel":    numpyFile("|u1", "3, 2, 5, 1", pixels),
		"rgb":            numpyFile("|u1", "3, 2, 5, 3", rgb),
		"rgba":           numpyFile("|u1", "3, 2, 5, 4", rgba),
		"channels first": numpyFile("|u1", "3, 3, 2, 5", planes),
		"flat":           numpyFile("|u1", "3, 10", pixels),
		"fortran":        markFortran(numpyFile("|u1", "3, 2, 5", columns)),
		"fortran rgb": markFortran(numpyFile("<f4", "3, 2, 5, 3",
			stored[float32](t, little, slices.Repeat(columns, 3), 255))),
		"idx": idxFile(pixels, count, height, width),
	} {
		for _, data := range [][]byte{file, gzipped(t, file)} {
			set := load(t, Source{
				Data: put(t, name, data), Labels: labels, Positive: "7", Negative: "4", Width: width, Height: height,
			})
			if !slices.Equal(set.Pixels, slices.Concat(pixels[:10], pixels[20:])) ||
				!slices.Equal(set.IDs, []string{"0", "2"}) ||
				!slices.Equal(set.Positive, []bool{false, true}) || set.Dropped != 1 {
				t.Errorf("%s: got %+v", name, set)
			}
		}
	}
}

func TestSquareRowsAreResized(t *testing.T) {
	t.Chdir(t.TempDir())
	data := put(t, "x", numpyFile("|u1", "2, 4", []byte{0, 10, 20, 30, 1, 1, 1, 1}))
	if set := load(t, Source{Data: data}); set.Width != 2 || set.Height != 2 || set.Positive != nil {
		t.Errorf("got %+v", set)
	}
	if set := load(t, Source{Data: data, Width: 1, Height: 2}); !slices.Equal(set.Pixels, []uint8{5, 25, 1, 1}) {
		t.Errorf("got %+v", set)
	}
}

func TestBadArrays(t *testing.T) {
	t.Chdir(t.TempDir())
	good := idxFile(noise(800), 2, 20, 20)
	badChecksum := gzipped(t, good)
	badChecksum[len(badChecksum)-5]++
	for want, file := range map[string][]byte{
		"x: the file is empty":                        nil,
		"not a NumPy or IDX file, and not a PNG":      []byte("1,2,3\n"),
		"zip archive":                                 []byte("PK\x03\x04...."),
		"ends inside its header":                      numpyFile("|u1", "2, 2, 2", nil)[:30],
		"expected 816 bytes for the shape (2, 20, 20": good[:100],
		"found 817":                                   append(slices.Clone(good), 0),
		"truncated: expected 816 unpacked bytes":      gzipped(t, good)[:400],
		"longer than its header says":                 gzipped(t, append(slices.Clone(good), 0)),
		"invalid checksum":                            badChecksum,
		"expected 576000000016 unpacked bytes":        gzipped(t, idxFile(nil, 1e9, 24, 24)),
		"no file can hold":                            idxFile(nil, 4e9, 4e9, 4e9),
		"the array is empty":                          idxFile(nil, 0, 24, 24),
		"looks like labels":                           idxFile(noise(5), 5),
		"not square":                                  idxFile(noise(10), 2, 5),
		"width or channels":                           idxFile(noise(1200), 20, 20, 3),
		"pickled":                                     numpyFile("|O", "2,", nil),
		`"<c8" is not supported`:                      numpyFile("<c8", "2,", nil),
		"image 1 holds NaN":                           numpyFile("<f8", "2, 1", floats(t, 0, math.NaN())),
		"image 0 holds -0.5":                          numpyFile("<f8", "2, 1", floats(t, -0.5, 1)),
		"image 1 holds 256":                           numpyFile("<i2", "2, 1", []byte{0, 0, 0, 1}),
		"the scale is unclear":                        numpyFile("<f8", "2, 1", floats(t, 0.5, 3)),
	} {
		wantError(t, Source{Data: put(t, "x", file)}, want)
	}
	wantError(t, Source{Data: "absent"}, "absent: no such file")
	wantError(t, Source{
		Data: put(t, "x", good), Labels: put(t, "y", idxFile(noise(5), 5)),
	}, "y has 5 labels, but x has 2 images")
	wantError(t, Source{Data: "x", Labels: "x"}, "labels must be (n) or (n, 1)")
	wantError(t, Source{Data: "x", Width: 3}, "the window is 3x0")
}

// sparseImages writes black 256×256 images, but for a last pixel of 9.
func sparseImages(t *testing.T, count int) string {
	header := idxFile(nil, uint32(count), 256, 256)
	file, err := os.OpenFile(put(t, "large", header), os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt([]byte{9}, int64(len(header)+count<<16-1))
	must(t, err)
	must(t, file.Close())
	return file.Name()
}

func TestBytesAreNotCopiedTwice(t *testing.T) {
	t.Chdir(t.TempDir())
	src := Source{Data: sparseImages(t, 500)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	set := load(t, src)
	runtime.ReadMemStats(&after)
	if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > len(set.Pixels)*11/10 {
		t.Errorf("allocated %d bytes for %d pixels", allocated, len(set.Pixels))
	}
}

func TestFileAbove2GiB(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 2 GiB")
	}
	t.Chdir(t.TempDir())
	const count = 1<<15 + 2
	labels := put(t, "labels", []byte(strings.Repeat("2\n", count-1)+"1\n"))
	set := load(t, Source{Data: sparseImages(t, count), Labels: labels, Positive: "1", Negative: "0"})
	if set.Len() != 1 || set.Pixels[len(set.Pixels)-1] != 9 {
		t.Errorf("got %d images, ending in %d", set.Len(), set.Pixels[len(set.Pixels)-1])
	}
}

func FuzzImages(f *testing.F) {
	f.Add(idxFile(noise(8), 2, 2, 2))
	f.Add(gzipped(f, idxFile(noise(8), 2, 4)))
	f.Add(numpyFile("<f8", "2, 1", floats(f, 0, 0.5)))
	f.Add(markFortran(numpyFile("|u1", "2, 1, 2, 3", noise(12))))
	f.Fuzz(func(t *testing.T, file []byte) {
		images, err := ndarray.Open(infile.FromBytes(file))
		if err != nil {
			return
		}
		set, err := loadArray(Source{Width: 3, Height: 2}, images)
		if err == nil && (set.Len() == 0 || len(set.Pixels) != 6*set.Len()) {
			t.Errorf("%d pixels for %d images", len(set.Pixels), set.Len())
		}
	})
}
