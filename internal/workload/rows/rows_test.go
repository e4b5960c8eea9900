package rows

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/reduce"
)

// copier rebuilds the matrix in its object, followed by each row's chunk.
type copier struct {
	*Matrix
	object []float64
}

func (c *copier) Pass() reduce.Pass {
	return reduce.Pass{Done: c.object != nil, Sums: c.Rows * (c.Columns + 1)}
}

func (c *copier) Folder() Fold {
	return func(object []float64, b *Block) error {
		for i := range b.Rows {
			b.Row(object[(b.First+i)*b.Columns:], i)
			object[c.Rows*c.Columns+b.First+i] = float64(b.Chunk)
		}
		return b.Check()
	}
}

func (*copier) Merge(_, _ []float64) {}

func (c *copier) Next(object []float64) error {
	c.object = object
	return nil
}

// read streams a matrix in chunks of two rows, and compares that with its single rows.
func read(t *testing.T, source Source) (values, chunks []float64, err error) {
	var c copier
	var singly []float64
	_, err = Run(t.Context(), local.New(1)[0], farm.Config{Threads: 1}, App{
		Source: source,
		Load:   func(*Matrix) (int, []byte, error) { return 2, nil, nil },
		Open: func(m *Matrix, _ []byte, _ farm.Place) (Reduction, error) {
			for i := range m.Rows {
				row, _ := m.Row(i) // the pass finds what is wrong
				singly = append(singly, row...)
			}
			c.Matrix = m
			return &c, nil
		},
	})
	if err != nil {
		return nil, nil, err
	}
	if values, chunks = c.object[:c.Rows*c.Columns], c.object[c.Rows*c.Columns:]; !slices.Equal(values, singly) {
		t.Errorf("chunks give %v, but single rows %v", values, singly)
	}
	return values, chunks, nil
}

func save(t *testing.T, folder, name, content string) Source {
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return Source{Data: []string{path}}
}

// numpy has a header of odd length, so that the numbers are not aligned in the file.
func numpy[T any](kind, shape string, values ...T) string {
	header := fmt.Sprintf("%-101s", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", kind, shape))
	var order binary.ByteOrder = binary.LittleEndian
	if kind[0] == '>' {
		order = binary.BigEndian
	}
	data, _ := binary.Append(nil, order, values)
	return "\x93NUMPY\x01\x00\x65\x00" + header + string(data)
}

func TestFormats(t *testing.T) {
	signed, unsigned := []float64{1, -2, 3, 4, -5, 100}, []float64{1, 2, 3, 4, 5, 200}
	type file struct {
		content string
		want    []float64
	}
	files := []file{
		{numpy("|b1", "3, 2", true, false, true, true, false, false), []float64{1, 0, 1, 1, 0, 0}},
		{"\x00\x00\x08\x03\x00\x00\x00\x03\x00\x00\x00\x01\x00\x00\x00\x02\x01\x02\x03\x04\x05\xc8", unsigned},
		{"1,-2\n3,4\n-5,100\n", signed},
		{"x,inch\"; rounded\n1,-2\n3,4\n-5,100\n", signed},
		{"1,-2\r3,4\r\r\n-5,100\r", signed},
		{"\ufeff\"a;b\",c\r\n1, -2\r\n\r\n\"3\",+4\r\n-5.0,1e2", signed},
		{"# note\nx y\tz\n1\t-2\n3\t4\n# more\n-5\t100\n\t\n", signed},
		{" 1  -2\n 3   4\n-5 100 \n", signed},
		{"a;b;\n1;-2;\n3;4;\n-5;100;\n;;\n", signed},
	}
	for _, order := range []string{"<", ">"} {
		files = append(files, []file{
			{numpy[int8](order+"i1", "3, 2", 1, -2, 3, 4, -5, 100), signed},
			{numpy[int16](order+"i2", "3, 2", 1, -2, 3, 4, -5, 100), signed},
			{numpy[int32](order+"i4", "3, 2, 1", 1, -2, 3, 4, -5, 1<<24+1), []float64{1, -2, 3, 4, -5, 1<<24 + 1}},
			{numpy[int64](order+"i8", "3, 1, 2", 1, -2, 3, 4, -5, 100), signed},
			{numpy[uint8](order+"u1", "3, 2", 1, 2, 3, 4, 5, 200), unsigned},
			{numpy[uint16](order+"u2", "3,", 1, 2, 65535), []float64{1, 2, 65535}},
			{numpy[uint32](order+"u4", "3,", 1, 2, 1<<32-1), []float64{1, 2, 1<<32 - 1}},
			{numpy[uint64](order+"u8", "3,", 1, 2, 1<<63), []float64{1, 2, 1 << 63}},
			{numpy[uint16](order+"f2", "3,", 0xc100, 1, 0x7bff), []float64{-2.5, 0x1p-24, 65504}},
			{numpy[float32](order+"f4", "3, 2", 1, -2, 3, 4, -5, 100), signed},
			{numpy(order+"f8", "3, 2", signed...), signed},
		}...)
	}
	for _, f := range files {
		got, chunks, err := read(t, save(t, t.TempDir(), "x", f.content))
		if !slices.Equal(got, f.want) || !slices.Equal(chunks, []float64{0, 0, 1}) {
			t.Errorf("%q gives %v in the chunks %v (%v)", f.content, got, chunks, err)
		}
	}
}

func TestScanCutsBetweenRows(t *testing.T) {
	want := []float64{1, 2, 3, 4, 5, 6}
	for _, content := range []string{
		"1,2\n3,4\n5,6\n", "1.000000000000000000e+00,2.000000000000000000e+00\n3,4\n5,6\n",
		numpy("<f8", "3, 2", want...),
	} {
		var got []float64
		var firsts []int
		err := Use(t.Context(), save(t, t.TempDir(), "x", content), func(m *Matrix) error {
			return m.Scan(2, func(b *Block) error {
				got, firsts = append(got, b.Float64...), append(firsts, b.First)
				return nil
			})
		})
		if err != nil || !slices.Equal(got, want) || !slices.Equal(firsts, []int{0, 2}) {
			t.Errorf("%q gives %v in blocks from %v (%v)", content, got, firsts, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	good := numpy[float32]("<f4", "2, 2", 1, 2, 3, 4)
	for content, want := range map[string]string{
		"":                 "no rows",
		"a,b\n":            "no rows of numbers",
		good[:20]:          "cut short within its header",
		good[:len(good)-1]: "promises 2 rows, but there are 1",
		good + "abc":       "3 bytes follow",
		strings.Replace(good, "False", "True ", 1):       "ascontiguousarray",
		numpy[uint8]("|u1", "0, 5"):                      "no rows",
		numpy[uint8]("|u1", "5, 0"):                      "1 to 16777216 columns",
		numpy[uint8]("|u1", "1, 4294967296, 4294967296"): "1 to 16777216 columns",
		numpy[uint8]("|u1", "", 1):                       "single number",
		numpy[uint8]("|S1", "1,", 1):                     "strings",
		numpy[uint8]("<c8", "1,"):                        "not supported",
		numpy("<f8", "3, 2", 1, 2, 3, 4, 5, math.NaN()):  "row 3, column 2 (counted from 1) is NaN",
		numpy[uint16]("<f2", "1, 2", 0xfc00, 0):          "row 1, column 1 (counted from 1) is -Inf",
		"\x1f\x8b\x08\x00":                               "gunzip",
		"PK\x03\x04":                                     "npz",
		"\xff\xfe1\x00":                                  "UTF-8",
		"1,2\n3,4\n\n5,inf\n":                            `line 4, column 2 is "inf"`,
		"1,2\n#DIV/0!,4\n":                               `line 2, column 1 is "#DIV/0!"`,
		"1,2\n,3\n":                                      `line 2, column 1 is ""`,
		"1,5;2,5\n3,5;4,5\n":                             `line 1, column 1 is "1,5"`,
		"1,2\n3,4\n5\n":                                  "line 3 has 1 cells",
		"a,b,c\n1,2\n":                                   "header above it has 3",
		",a\n0,5\n":                                      "may be an index",
		"0,1,2\n5,6,7\n":                                 "header or a row",
	} {
		source := save(t, t.TempDir(), "x", content)
		_, _, err := read(t, source)
		if !errors.As(err, new(farm.InputError)) || !strings.HasPrefix(err.Error(), source.Data[0]+": ") ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
	}
}

func TestShards(t *testing.T) {
	folder := t.TempDir()
	save(t, folder, "a 1%@.npy", numpy[float64]("<f8", "3,", 1, 2, 3))
	save(t, folder, "b.npy", numpy[float64]("<f8", "0,"))
	save(t, folder, "c.CSV", "4\n5\n6\n")
	save(t, folder, "README", "not data")
	server := httptest.NewServer(http.StripPrefix("/sets", http.FileServer(http.Dir(folder))))
	defer server.Close()
	for _, source := range []Source{
		{Data: []string{folder}}, {Data: []string{"a 1%@.npy", "c.CSV"}, Hosts: []string{server.URL + "/sets"}},
	} {
		values, chunks, err := read(t, source)
		if !reflect.DeepEqual([][]float64{values, chunks}, [][]float64{{1, 2, 3, 4, 5, 6}, {0, 0, 1, 2, 2, 3}}) {
			t.Errorf("%v gives %v in the chunks %v (%v)", source, values, chunks, err)
		}
	}
	for content, want := range map[string]string{
		numpy("<f8", "2,", 7, math.Inf(1)):  "d.npy: row 2, column 1",
		numpy[float32]("<f4", "1, 2", 7, 8): "d.npy: it has 2 columns of float32",
	} {
		save(t, folder, "d.npy", content)
		if _, _, err := read(t, Source{Data: []string{folder}}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShardsHaveTheSameNames(t *testing.T) {
	folder := t.TempDir()
	save(t, folder, "a.csv", "1,2\n")
	save(t, folder, "b.csv", "x,y\n3,4\n")
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	for content, want := range map[string]string{
		"\ufeff\"X\"; y\n5;6\n": "[1 2 3 4 5 6] <nil>", "5,6\n": "[1 2 3 4 5 6] <nil>",
		"y,x\n6,5\n": `its column 1 is called "y"`, "x,z\n5,6\n": `its column 2 is called "z"`,
	} {
		save(t, folder, "c.csv", content)
		for _, source := range []Source{
			{Data: []string{folder}}, {Data: []string{"a.csv", "b.csv", "c.csv"}, Hosts: []string{server.URL}},
		} {
			if values, _, err := read(t, source); !strings.Contains(fmt.Sprint(values, err), want) {
				t.Errorf("%q gives %v (%v), want %s", content, values, err, want)
			}
		}
	}
}

func TestAFirstRowLikeAHeaderIsAnnounced(t *testing.T) {
	for content, want := range map[string]bool{
		"2001,2002,2003\n5,1,7\n": true, ".1,.2,.4,.5,.6,.7,.8,.9,1,2\n5,1,7,1,1,1,1,1,1,1\n": true,
		"1,2,3\n4,5,6\n": false, "1,2,4\n5,1,7\n": false, "a,b,c\n1,2,3\n5,1,7\n": false,
	} {
		warned, done := false, errors.New("no pass is wanted")
		config := farm.Config{OnWarning: func(w farm.Warning) { warned = strings.Contains(w.Text, "line 1 could be") }}
		_, err := Run(t.Context(), local.New(1)[0], config, App{
			Source: save(t, t.TempDir(), "x", content),
			Load:   func(*Matrix) (int, []byte, error) { return 0, nil, done },
		})
		if warned != want || !errors.Is(err, done) {
			t.Errorf("%q: warned is %v (%v)", content, warned, err)
		}
	}
}
