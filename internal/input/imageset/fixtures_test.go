package imageset

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numpyFile(typeName, shape string, body []byte) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", typeName, shape)
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	return append(append(file, header...), body...)
}

func markFortran(file []byte) []byte {
	return bytes.Replace(file, []byte("False"), []byte("True "), 1)
}

func idxFile(body []byte, shape ...uint32) []byte {
	file := []byte{0, 0, 8, byte(len(shape))}
	for _, length := range shape {
		file = binary.BigEndian.AppendUint32(file, length)
	}
	return append(file, body...)
}

func gzipped(t testing.TB, data []byte) []byte {
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	_, err := packer.Write(data)
	must(t, err)
	must(t, packer.Close())
	return file.Bytes()
}

// stored encodes levels/divisor as values of type T.
func stored[T int16 | int64 | uint32 | float32 | float64](t testing.TB, order binary.ByteOrder, levels []uint8,
	divisor T) []byte {
	values := make([]T, len(levels))
	for i, level := range levels {
		values[i] = T(level) / divisor
	}
	body, err := binary.Append(nil, order, values)
	must(t, err)
	return body
}

func floats(t testing.TB, values ...float64) []byte {
	body, err := binary.Append(nil, binary.LittleEndian, values)
	must(t, err)
	return body
}

func noise(count int) []uint8 {
	random := rand.New(rand.NewPCG(3, 4))
	levels := make([]uint8, count)
	for i := range levels {
		levels[i] = uint8(random.Uint32())
	}
	return levels
}

// put writes a file below the working directory and returns its name.
func put(t testing.TB, path string, data []byte) string {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o644))
	return path
}

func load(t *testing.T, src Source) *Set {
	t.Helper()
	set, err := Load(src)
	must(t, err)
	return set
}

func wantError(t *testing.T, src Source, want string) {
	t.Helper()
	_, err := Load(src)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}
