package delimited

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func checkAgainstStrconv(t *testing.T, text string) {
	want, err := strconv.ParseFloat(text, 64)
	for _, mark := range []string{".", ","} {
		got, ok := ParseNumber([]byte(strings.NewReplacer(".", mark, mark, ".").Replace(text)), mark[0])
		if ok != (err == nil && plainNumber.MatchString(text)) ||
			ok && math.Float64bits(got) != math.Float64bits(want) {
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
	for _, seed := range []string{
		"", "-", ".", "-0", "+.5", "5.", "1e", "1e1_0", "0x10", "1e999", "1.2.3", "9007199254740993",
	} {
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
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll([][]string{want}); err != nil {
			t.Fatal(err)
		}
		var got []string
		sample := TakeSample(text.Bytes(), ',', 1, func(r *Reader) {
			for _, cell := range r.Cells {
				got = append(got, string(cell))
			}
		})
		if !slices.Equal(got, want) {
			t.Fatalf("got %q (%v), want %q", got, sample.Err, want)
		}
	})
}

func TestFieldsEqualLazyCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		separator := ",\t "[random.IntN(3)]
		line := "x"
		for range random.IntN(10) {
			line += string([]rune{rune(separator), rune(separator), '"', '"', ' ', '\u00a0', '=', 'a'}[random.IntN(8)])
		}
		text := strings.TrimRight(line, " ")
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(separator), true, separator != '\t'
		want, err := reader.Read()
		alike := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
		if got := Fields(text, separator); err != nil || !slices.EqualFunc(got, want, alike) {
			t.Fatalf("%q: got %q, want %q (%v)", text, got, want, err)
		}
	}
}

func TestRecordsKnowTheirLines(t *testing.T) {
	var got []string
	TakeSample([]byte("title\ra,b\r\n,\n\"c\nd\" , =\"e\"\nf,g"), ',', 2, func(r *Reader) {
		got = append(got, fmt.Sprintf("%d%s", r.Line, r.Cells))
	})
	if want := []string{"2[a b]", "4[c d e]", "6[f g]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
