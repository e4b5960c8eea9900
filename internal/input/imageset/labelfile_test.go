package imageset

import (
	"math"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/labelset"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

func labelsOf(file []byte, images int) ([]string, error) {
	return parseLabels(infile.FromBytes(file), images)
}

func TestLabelFormats(t *testing.T) {
	for want, files := range map[string][][]byte{
		"1|0|1": {
			idxFile([]byte{1, 0, 1}, 3),
			gzipped(t, []byte("1\n0\n1\n")),
			numpyFile("|b1", "3,", []byte{1, 0, 1}),
			numpyFile("<f8", "3, 1", floats(t, 1, 0, 1)),
			[]byte("\ufefflabel\r\n1\r\n0\r\n1\r\n\r\n"),
			[]byte("\xff\xfe1\x00\n\x000\x00\n\x001\x00"),
			[]byte("# y\n1.000000e+00\n-0.0\n+1"),
			[]byte("True\rFALSE\rtrue"),
			[]byte("\"y\",\n\"1\",\n,\n 0 ,\n1,\n"),
		},
		"-1|1|-1": {numpyFile(">i2", "3,", []byte{255, 255, 0, 1, 255, 255})},
		"é|ab|é": {
			numpyFile(">U2", "3,",
				[]byte("\x00\x00\x00\xe9\x00\x00\x00\x00\x00\x00\x00a\x00\x00\x00b\x00\x00\x00\xe9\x00\x00\x00\x00")),
			numpyFile("|S3", "3,", []byte("é\x00ab\x00é\x00")),
			[]byte("kind\né\nab\ne\u0301\n"),
		},
		"a, b|Ankle boot|inf": {[]byte("\"a, b\"\nAnkle boot\ninf\n")},
	} {
		for _, file := range files {
			if got, err := labelsOf(file, 3); err != nil || strings.Join(got, "|") != want {
				t.Errorf("%q: got %q (%v), want %s", file, got, err, want)
			}
		}
	}
}

func TestBadLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	data := put(t, "x", idxFile(noise(12), 3, 2, 2))
	for want, file := range map[string][]byte{
		"y: the file holds no labels":      []byte("\n \n"),
		"y has 2 labels, but x has 3":      []byte("label\n0\n1\n"),
		`4 labels for 3 images; if line 1`: []byte("0\n0\n1\n1\n"),
		"y has 2 labels":                   []byte("Class\ncat\ndog\n"),
		"line 2 is blank":                  []byte("0\n\n1\n"),
		"line 2: the label 0.5 is not":     []byte("0\n0.5\n1\n"),
		`line 2: "0,a" has several`:        []byte("id,label\n0,a\n1,b\n2,a\n"),
		"line 3: the label is not UTF-8":   []byte("a\na\n\xe9\n"),
		"not a NumPy, IDX or text file":    {1, 0, 2, 0, 3, 0},
		"index 1: the label is NaN":        numpyFile("<f8", "3,", floats(t, 0, math.NaN(), 1)),
		"index 2: the label +Inf is not":   numpyFile("<f8", "3,", floats(t, 0, 1, math.Inf(1))),
		"one-hot":                          numpyFile("|u1", "3, 2", noise(6)),
	} {
		wantError(t, Source{Data: data, Labels: put(t, "y", file)}, want)
	}
}

func FuzzLabels(f *testing.F) {
	f.Add([]byte("label\r\n1.0\r\n\"a,b\"\n\n-1\n"))
	f.Add(idxFile([]byte{1, 0, 1}, 3))
	f.Add(numpyFile("<U1", "2,", []byte("a\x00\x00\x00b\x00\x00\x00")))
	f.Fuzz(func(t *testing.T, file []byte) {
		labels, _ := labelsOf(file, 3)
		for _, label := range labels {
			if again, err := labelset.Canonical(label); label != "" && (err != nil || again != label) {
				t.Errorf("the label %q reads back as %q (%v)", label, again, err)
			}
		}
	})
}
