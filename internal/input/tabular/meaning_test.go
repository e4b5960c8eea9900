package tabular

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestColumnsAndLabelsAreReadAsMeant(t *testing.T) {
	const three = "y,x,w,g\nc,1,2,p\na,2,1,p\nb,3,1,q\na,4,0.5,q"
	y := Source{Target: "y"}
	onlyX := []string{"w", "g"}
	for _, c := range []struct {
		content string
		Source
		want string
	}{
		{three, Source{Target: "y", Ignore: onlyX}, "x[1 2 3 4] [a b c] [2 0 1 0]"},
		{three, Source{Target: "y", Ignore: onlyX, Positive: "a"}, "[rest a] [0 1 0 1]"},
		{three, Source{Target: "y", Ignore: onlyX, Positive: "a", Negative: "c"}, "x[1 2 4] [c a] [0 1 1]"},
		{three, Source{
			Target: "y", Weights: "w", Group: "g", ClassWeight: "a=2,b=3",
		}, "x[1 2 3 4] [a b c] [2 0 1 0] weights [2 2 3 1] groups [p p q q]"},
		{"y,x\n0,1\n1,2\n1,3\n1,4\n1,5", Source{
			Target: "y", ClassWeight: "balanced",
		}, "weights [2.5 0.625 0.625 0.625 0.625]"},
		{"y,x\n10,1\n9,2\n2,3\n2,4", y, "[2 9 10] [2 1 0 0]"},
		{"y,x\n+,1\n-,2", y, "[+ -] [0 1]"},
		{"y,x\n0,2.0\n1,2\n1,07", Source{Target: "y", Categorical: []string{"x"}}, `x["07" "2"][1 1 0]`},
		{"y,x\n0,X\n1,Y\n1,X\n0,01", y, `x["01" "X" "Y"][1 2 1 0]`},
		{"y,who,x\n0,p,1\n1,q,2", y, `ids [p q] "who" is taken for the id`},
		{"y,who,note,x\n0,p,u,1\n1,q,v,2", y, `like an id: "note"`},
		{"y,x,x\n0,1,2\n1,3,4", y, `x[1 3] x#2[2 4]`},
		{"y,x,x\n0,1,2\n1,3,4", y, `duplicate column names`},
		{"y,\"a,\"\"b\"\"\nc\"\n0,1\n1,2", y, `a,"b" c[1 2]`},
		{"y,x\n0,1\nNA,2\n1,3\n-,4", y, `2 rows without a label`},
		{"y,x\nYes,1\nyes,2\nno,3\nno,4", y, `differ only in case`},
		{"y,x\n0,1\n# a note\n1,2", y, "left out, from line 3 on"},
		{"id,y,x\np,0,1\nq,1,2\nTotal,1,3", y, `line 4 is called "Total"`},
		{"y,400,410\n0,1,2\n1,3,4", y, "400[1 3] 410[2 4]"},
		{"0,1,2\n5,3,4\n7,1,1", Source{Labels: "a\nb"}, "0[5 7] 1[3 1] 2[4 1]"},
		{"id,x\np,1\nq,2\nr,3", Source{Labels: "id,y\np,0\nq,1\nz,1"}, `lacks: "z"`},
		{"id,x\np,1\nq,2\nr,3", Source{Labels: "id,y\np,0\nq,1\nz,1"}, `x[1 2] [0 1] [0 1]`},
		{"id,x\np,1\nq,2", Source{Labels: "id,y,site\nq,1,B\np,0,A", Target: "y", Group: "site"}, "groups [A B]"},
		{"x\n1\n2\n3\n4", Source{Labels: "type a\ntype b\ntype a\ntype b"}, "[type a type b] [0 1 0 1]"},
	} {
		set, err := loadText(t, c.content, c.Source)
		if err != nil {
			t.Errorf("%q: %v", c.content, err)
			continue
		}
		got := fmt.Sprint(show(set), " weights ", set.Weights, " groups ", set.Groups, " ids ", set.IDs, " ",
			strings.Join(set.Warnings, "\n"))
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.content, got, c.want)
		}
	}
}

func TestBadTablesAreRefused(t *testing.T) {
	var varied strings.Builder
	for i := range 600 {
		fmt.Fprintf(&varied, "%d,t%d\n", i%2, i/2)
	}
	y := Source{Target: "y"}
	for _, c := range []struct {
		content string
		Source
		want string
	}{
		{"y,x\n0,1\n1,2o\n1,3", y, `line 3, column "x": "2o" is not a number`},
		{"y,x\n0,<0.1\n1,<0.2\n1,3", y, `line 2, column "x": "<0.1"`},
		{"y,x,z\n0,1.5 kg,1\n1,2.5 kg,2", y, `"1.5 kg" is not a number`},
		{"y;x;z\n0;1.5;1,5\n1;2.5;2,5", y, `line 2, column "z": "1,5" does not have the decimal mark '.'`},
		{"y;x\n0;1.234\n1;5", y, `line 2: "1.234" is ambiguous`},
		{"y\tx\n0\t1,234\n1\t5", y, `line 2: "1,234" is ambiguous`},
		{"y,x\n0,1,5\n1,2,5\n1,3,5", y, `row names`},
		{"y,x,z\n0,1,2\n1,3\n1,4,5", y, "line 3 has 2 cells"},
		{"y,x\n0,1\n1,3,4\n1,4", y, "line 3 has 3 cells"},
		{"y,x\n0,1\n1,\"2\n1,3", y, "line 3: a quote is opened"},
		{"y,x,y\n0,1,0\n1,2,1", y, `2 columns are called "y"`},
		{"y,,x\n0,1,0\n1,2,1", y, "has values but no name"},
		{"y,x\n" + varied.String(), y, "300 different texts"},
		{"y,x\n0.5,1\n1,2", y, `line 2, column "y": the label 0.5`},
		{"y,x\n1,1\n1,2", y, "training needs two classes"},
		{"y,x\n", y, "no rows"},
		{"y,x\n0,1\n1,2", Source{}, "no labels"},
		{"y,x\n0,1\n1,2", Source{Target: "z"}, `no column "z"; the columns are "y", "x"`},
		{"y,x\n0,1\n1,2", Source{Target: "y", Ignore: []string{"y"}}, "--target and --ignore both"},
		{"y,x\n0,1\n1,2", Source{Target: "y", ClassWeight: "2=1"}, `no class "2"`},
		{"y,x,w\n0,1,1\n1,2,-1", Source{Target: "y", Weights: "w"}, `line 3, column "w": the weight "-1"`},
		{"y,x,g\n0,1,a\n1,2,", Source{Target: "y", Group: "g"}, "the group is missing"},
		{"x\n1\n2\n3", Source{Labels: "0\n1"}, "2 labels"},
		{"id,x\np,1\nq,2", Source{Labels: "id,y\nP,0\nQ,1"}, "none of its ids"},
		{"id,x\np,1\nq,2", Source{Labels: "id,y\np,0\nq,1\np,1"}, `line 2 and line 4 both have the id "p"`},
		{"1 1:2\n0 4000000000:1", Source{}, "line 2: the index 4000000000 is over the limit"},
		{"1 1:2\n0 1:1 1:2", Source{}, "line 2 has the index 1 twice"},
		{"1 1:2\n0 1:x", Source{}, `line 2: "1:x"`},
		{numpy[float64](t, "<f8", "False", "1000000, 1000000", 1), y, "truncated"},
		{numpy[float64](t, "<f8", "False", "1,", 1), y, "two dimensions"},
		{gzipped(t, clean)[:40], y, "gzip data is truncated"},
		{strings.Repeat(gzipped(t, strings.Repeat("0,", 1<<20)), 40), y, "unpacks to over"},
		{zipBomb(t), y, "unpacks to over"},
		{workbook(t, clean)[:900], y, "truncated or damaged"},
		{workbook(t, clean), Source{Target: "y", Sheet: "x"}, `the sheets are "Sheet1", "Data"`},
		{workbook(t, respelled(",7", ",#REF!")), y, `line 6, column "n": "#REF!"`},
	} {
		if _, err := loadText(t, c.content, c.Source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.50q: got %v, want %s", c.content, err, c.want)
		}
	}
}

func zipBomb(t *testing.T) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 40})
	must(t, err)
	must(t, w.Close())
	return file.String()
}
