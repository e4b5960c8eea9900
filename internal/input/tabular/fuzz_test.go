package tabular

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

var plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func checkAgainstStrconv(t *testing.T, text string) {
	want, err := strconv.ParseFloat(text, 64)
	for _, mark := range []string{".", ","} {
		got, ok := parsePlain([]byte(strings.NewReplacer(".", mark, mark, ".").Replace(text)), mark[0])
		if ok != (err == nil && plainNumber.MatchString(text)) || ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q with the mark %s gives %v, %v; strconv gives %v, %v", text, mark, got, ok, want, err)
		}
	}
}

func TestNumbersEqualStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		value := random.NormFloat64() * math.Pow10(random.IntN(24)-8)
		checkAgainstStrconv(t, strconv.FormatFloat(value, "ffe"[random.IntN(3)], random.IntN(19)-1, 64))
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"", "-", ".", "-0", "+.5", "5.", "1e", "1e1_0", "0x10", "1e999", "1.2.3", "9007199254740993"} {
		f.Add(seed)
	}
	f.Fuzz(checkAgainstStrconv)
}

// Whatever encoding/csv writes must split into the same cells.
func FuzzRecords(f *testing.F) {
	f.Add(`a"b`, "c,d", `""`)
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if strings.ContainsAny(a+b+c, "\r\n\x00") {
			t.Skip()
		}
		want := []string{"x", a, b, c}
		var text strings.Builder
		must(t, csv.NewWriter(&text).WriteAll([][]string{want}))
		file, err := measure(infile.FromBytes([]byte(text.String())))
		must(t, err)
		r, err := file.records(',', 1)
		must(t, err)
		must(t, r.next())
		if !slices.EqualFunc(r.cells, want, func(cell []byte, text string) bool { return string(cell) == text }) {
			t.Fatalf("got %q, want %q", r.cells, want)
		}
	})
}

// FuzzLoad goes through every format and the label file. What is accepted must be fit to train on.
func FuzzLoad(f *testing.F) {
	for _, content := range spellings(f) {
		f.Add(content, "", false)
	}
	f.Add("gene,p,q\nx,1,2\nz,3,4", "id,y\nq,0\np,1", true)
	f.Add("1 1:2 3:4\n-1 2:1", "", false)
	f.Add(numpy[int16](f, "<i2", "True", "2, 2", 1, 2, 3, 4), "a\nb", true)
	f.Fuzz(func(t *testing.T, content, labels string, sideways bool) {
		src := Source{Labels: labels, FeaturesInRows: sideways}
		if labels == "" && !strings.Contains(content, "1:") {
			src.Target = "y"
		}
		if set, err := loadText(t, content, src); err == nil {
			must(t, set.Check())
		}
	})
}
