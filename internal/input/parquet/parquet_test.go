package parquet

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

func seeds(t testing.TB) (contents [][]byte) {
	paths, _ := filepath.Glob("testdata/*.parquet")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, content)
	}
	if len(contents) == 0 {
		t.Fatal("there are no files in testdata")
	}
	return contents
}

// readAll shows the first rows of each column as text and as numbers.
func readAll(content []byte) (shown string, err error) {
	table, err := OpenFile(infile.FromBytes(content))
	if err != nil {
		return "", err
	}
	for _, field := range table.Fields {
		texts, numbers := make([]string, table.Rows), make([]float64, table.Rows)
		if err = table.Texts(field, texts); err == nil && field.Numeric {
			err = table.Numbers(field, numbers)
		}
		if err != nil {
			return "", err
		}
		shown += fmt.Sprintf("%s%q%v ", field.Name, texts[:min(3, table.Rows)], numbers[:min(3, table.Rows)])
	}
	return shown, nil
}

func TestCodecsAndEncodings(t *testing.T) {
	for i, content := range seeds(t) {
		got, err := readAll(content)
		if !strings.Contains(got, `x["0.1" "" "3.0"][0.1 NaN 3]`) || !strings.Contains(got, `s["red" "reed" ""]`) {
			t.Errorf("file %d: got %s, %v", i, got, err)
		}
	}
}

// TestDamage puts a huge length, among other things, at each place in the first 1,200 bytes of every file.
func TestDamage(t *testing.T) {
	var before, after runtime.MemStats
	for i, content := range seeds(t) {
		if testing.Short() && i > 0 {
			break
		}
		for at := range min(len(content), 1200) {
			if _, err := readAll(content[:at]); err == nil {
				t.Fatalf("file %d is read though it is cut at %d", i, at)
			}
			runtime.ReadMemStats(&before)
			for _, patch := range []string{"\x00", "\x7f", "\xfe\xff\xff\xff\x07", "\xfc\xff\xff\xff\xff\x07"} {
				changed := slices.Clone(content)
				copy(changed[at:], patch)
				_, _ = readAll(changed) // Without checksums, some damage only changes a value.
			}
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uncheckedBytes {
				t.Fatalf("damage at %d of file %d takes %d bytes", at, i, after.TotalAlloc-before.TotalAlloc)
			}
		}
	}
}

func TestDeepMetadata(t *testing.T) {
	content := slices.Concat([]byte(magic), bytes.Repeat([]byte{0xfc}, 1<<16), []byte("\x00\x00\x01\x00"+magic))
	if _, err := readAll(content); err == nil || !strings.Contains(err.Error(), errMetadata.Error()) {
		t.Error(err)
	}
}

func TestTextIsNotParquet(t *testing.T) {
	if HasMagic([]byte("PAR1,PAR2\r\n1\t2\n")) || HasMagic([]byte("PARENT,y\n")) {
		t.Error("a header is taken for Parquet")
	}
}

// FuzzRead looks for panics and hangs.
func FuzzRead(f *testing.F) {
	for _, content := range seeds(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := readAll(content); err == nil && !bytes.HasSuffix(content, []byte(magic)) {
			t.Error("a file without a footer is read")
		}
	})
}
