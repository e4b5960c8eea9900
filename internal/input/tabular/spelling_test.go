package tabular

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const (
	clean      = "y,größe,hue,n\nb,1.125,red,1200\na,-0.5,grün,\nb,2345.75,red,7\na,3,blue,8\n"
	cleanShown = `größe[1.125 -0.5 2345.75 3] hue["blue" "grün" "red"][2 1 2 0] n[1200 NaN 7 8] [a b] [1 0 1 0]`
)

func respelled(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func encoded(t testing.TB, e encoding.Encoding) string {
	text, err := e.NewEncoder().String(clean)
	must(t, err)
	return text
}

func spellings(t testing.TB) map[string]string {
	indexed := func(corner string) string {
		return corner + fmt.Sprintf(strings.Replace(clean, "\n", "\n%d,", 4), 1, 2, 3, 4)
	}
	return map[string]string{
		"clean":           clean,
		"tabs":            respelled(",", "\t"),
		"bars":            respelled(",", "|"),
		"blanks":          respelled(",\n", " NA\n", ",", "   "),
		"decimal commas":  respelled(",", ";", ".", ","),
		"quoted commas":   respelled("1.125", `"1,125"`, "-0.5", `"-0,5"`, "2345.75", `"2345,75"`),
		"thousands":       respelled("2345.75", `"2,345.75"`, "1200", `"1,200"`),
		"thousand points": respelled("2345.75", "2.345,75", "1200", "1.200", ",", ";", ".", ","),
		"thousand blanks": respelled("2345.75", "2\u00a0345.75", "1200", "1'200"),
		"dressed":         respelled("-0.5", "−50%", "1200", "$1200", ",3,", ",3e0,"),
		"BOM":             "\ufeff" + clean,
		"UTF-16":          encoded(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Latin-1":         encoded(t, charmap.ISO8859_1),
		"decomposed":      respelled("ö", "o\u0308", "ü", "u\u0308"),
		"CRLF":            respelled("\n", "\r\n"),
		"CR":              respelled("\n", "\r"),
		"no last newline": strings.TrimSpace(clean),
		"titles":          "\"My\" study, 2024\n\n# a, b, c, d\nExported,,,\n" + clean,
		"empty rows":      respelled("\n", "\n\n,,,\n"),
		"empty columns": "," + strings.TrimSuffix(respelled("\n", ",,\n,", ",hue", ",,hue", ",red", ",,red",
			",gr\u00fc", ",,gr\u00fc", ",blue", ",,blue"), ","),
		"trailing commas":  respelled("n\n", "n\n", "\n", ",\n"),
		"sep line":         "sep=:\n" + respelled(",", ":"),
		"quotes":           `"` + strings.TrimSuffix(respelled(",", `", "`, "\n", "\"\n\""), `"`),
		"padding":          respelled(",", "  , "),
		"NA":               respelled(",\n", ",#N/A\n"),
		"R":                indexed(""),
		"pandas":           indexed(","),
		"pandas twice":     indexed("Unnamed: 0,"),
		"savetxt":          "# " + clean,
		"header twice":     respelled("b,2345", "y,größe,hue,n\nb,2345"),
		"totals":           clean + ",Total,,1215\n",
		"upper case":       respelled("y,", "Y,"),
		"xlsx, upper case": workbook(t, respelled("y,", "Y,")),
		"gzip":             gzipped(t, clean),
		"xlsx":             workbook(t, clean),
	}
}

func TestEverySpellingGivesTheSameTable(t *testing.T) {
	for name, content := range spellings(t) {
		if set, err := loadText(t, content, Source{Target: "y"}); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if show(set) != cleanShown {
			t.Errorf("%s: got %s", name, show(set))
		}
	}
}

func TestOtherLayoutsGiveTheSameTable(t *testing.T) {
	const body = "größe,1.125,-0.5,2345.75,3\nhue,red,grün,red,blue\nn,1200,,7,8\n"
	const unlabelled = "who,größe,hue,n\np,1.125,red,1200\nq,-0.5,grün,\nr,2345.75,red,7\ns,3,blue,8\n"
	for name, c := range map[string]struct {
		content string
		Source
	}{
		"transposed":    {"y,b,a,b,a\n" + body, Source{Target: "y", FeaturesInRows: true}},
		"with names":    {"gene,p,q,r,s\n" + body + "y,b,a,b,a", Source{Target: "y", FeaturesInRows: true}},
		"R, transposed": {"p,q,r,s\n" + body, Source{Labels: "s,a\nr,b\nq,a\np,b", FeaturesInRows: true}},
		"descriptions": {"gene,note,p,q,r,s\n" + strings.NewReplacer("e,", "e,x,", "n,1", "n,z,1").Replace(body),
			Source{Labels: "b\na\nb\na", FeaturesInRows: true, Ignore: []string{"note"}}},
		"joined":      {unlabelled, Source{Labels: "Subject;State\ns;a\nr;b\nq;a\np;b"}},
		"label first": {unlabelled, Source{Labels: "a\ts\nb\tr\na\tq\nb\tp"}},
		"numeric ids": {strings.NewReplacer("p,", "7,", "q,", "5,", "r,", "9,", "s,", "2,").Replace(unlabelled),
			Source{Labels: "who,age,y\n2,30,a\n5,31,a\n7,32,b\n9,33,b", Target: "y"}},
		"in order":         {unlabelled, Source{Labels: "state\nb\na\nb\na"}},
		"pandas series":    {unlabelled, Source{Labels: ",state\n0,b\n1,a\n2,b\n3,a"}},
		"code for missing": {respelled(",\n", ",-999.0\n"), Source{Target: "y", NA: []string{"-999"}}},
		"sheet by number":  {workbook(t, clean), Source{Target: "y", Sheet: "2"}},
		"overrides": {"x\n" + respelled(",", "~", ".", ","), Source{
			Target: "y", Separator: "~", Decimal: "comma", HeaderRow: "2",
		}},
	} {
		if set, err := loadText(t, c.content, c.Source); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if show(set) != cleanShown {
			t.Errorf("%s: got %s", name, show(set))
		}
	}
}

func TestMatricesGiveTheSameTable(t *testing.T) {
	const want, labels = "0[1 0 5] 1[2 4 6] [0 1] [1 0 1]", "1\n0\n1"
	for name, c := range map[string]struct {
		content string
		Source
	}{
		"float64": {numpy[float64](t, "<f8", "False", "3, 2", 1, 2, 0, 4, 5, 6), Source{
			Labels: numpy[uint8](t, "|b1", "False", "3,", 1, 0, 1),
		}},
		"Fortran": {numpy[int16](t, ">i2", "True", "3, 2", 1, 0, 5, 2, 4, 6), Source{Labels: labels}},
		"sideways": {gzipped(t, numpy[float32](t, "<f4", "False", "2, 3", 1, 0, 5, 2, 4, 6)), Source{
			Labels: labels, FeaturesInRows: true,
		}},
		"target":      {numpy[uint8](t, "|u1", "False", "3, 3", 1, 2, 1, 0, 4, 0, 5, 6, 1), Source{Target: "2"}},
		"no header":   {"1 2\n0 4\n5 6", Source{Labels: labels}},
		"bare rows":   {"1,0,5\n2,4,6", Source{Labels: labels, FeaturesInRows: true}},
		"LIBSVM":      {"# a note\n+1 0:1 1:2\n0 qid:3 1:4 # another\n1.0 1:6 0:5", Source{}},
		"with target": {"1,2,TRUE\n0,4,FALSE\n5,6,TRUE", Source{Target: "2"}},
	} {
		if set, err := loadText(t, c.content, c.Source); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if show(set) != want {
			t.Errorf("%s: got %s", name, show(set))
		}
	}
}

// The lines are longer than any buffer, and the rows no multiple of a block.
func TestWideTableKeepsEveryCell(t *testing.T) {
	const rows, columns = 11, 50_000
	var text strings.Builder
	for j := range columns {
		fmt.Fprintf(&text, "f%d,", j)
	}
	text.WriteString("y")
	for i := range rows {
		text.WriteString("\r\n")
		for j := range columns {
			fmt.Fprintf(&text, "%d.5,", i*columns+j)
		}
		fmt.Fprint(&text, i%2)
	}
	set, err := loadText(t, text.String(), Source{Target: "y"})
	must(t, err)
	for i := range rows {
		for j := range columns {
			if got := set.Table.At(i, j); got != float64(i*columns+j)+0.5 {
				t.Fatalf("row %d, column %d is %v", i, j, got)
			}
		}
	}
}

// A decoder that judges a file by its start would misread one of these.
func TestFirstAccentAfterAMegabyte(t *testing.T) {
	text := "y,hue\n" + strings.Repeat("a,"+strings.Repeat("red", 100)+"\n", 4000) + "b,été\n"
	for _, e := range []encoding.Encoding{
		unicode.UTF8, charmap.ISO8859_1, unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		stored, err := e.NewEncoder().String(text)
		must(t, err)
		set, err := loadText(t, stored, Source{Target: "y"})
		must(t, err)
		if got := set.Table.Columns[0].Categories; len(got) != 2 || got[1] != "été" {
			t.Errorf("%v: the categories are %.10q", e, got)
		}
	}
}

// A decoder that judges each character by itself would misread these.
func TestEachCellHasOneEncoding(t *testing.T) {
	for stored, want := range map[string]string{"\x84Fu\xdf\x93": "„Fuß“", "caf\ufffd": "caf\ufffd"} {
		if got := cleanText([]byte(stored)); got != want {
			t.Errorf("%q: got %q, want %q", stored, got, want)
		}
	}
}
