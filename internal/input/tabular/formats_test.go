package tabular

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// outcome is a file, and a part of what reading it gives: cells, classes, weights and warnings, or the error.
type outcome struct {
	content string
	Source
	want string
}

func checkOutcomes(t *testing.T, outcomes []outcome) {
	t.Helper()
	for _, c := range outcomes {
		set, err := loadText(t, c.content, c.Source)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(show(set), " weights ", set.Weights, " ", strings.Join(set.Warnings, "\n"))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.200q: got %s, want %s", c.content, got, c.want)
		}
	}
}

func TestRowsOfWeightZeroAreLeftOut(t *testing.T) {
	const three = "y,k,w\na,p,1\nb,q,3\nc,r,0\na,p,1\nb,s,0"
	checkOutcomes(t, []outcome{
		{three, Source{Target: "y", Weights: "w"}, `k["p" "q"][0 1 0] [a b] [0 1 0] weights [1 3 1] left out 2 rows`},
		{three, Source{Target: "y", Weights: "w", ClassWeight: "balanced"}, "weights [1.25 2.5 1.25]"},
		{three, Source{Target: "y", ClassWeight: "b=0,c=2"}, "w[1 0 1] [a c] [0 1 0] weights [1 2 1]"},
		{three, Source{Target: "y", Weights: "w", ClassWeight: "b=0"}, "two classes, with some weight"},
	})
}

func TestAHeaderOfNumbersIsAnnounced(t *testing.T) {
	checkOutcomes(t, []outcome{{"0,1,2\n5,3,4\n7,1,1", Source{Labels: "a\nb"}, "line 1 has only numbers"}})
}

func TestStoredNumbersAndStrayCells(t *testing.T) {
	with := func(texts map[string]string) string {
		book := excelize.NewFile()
		for i, row := range [][]any{{"y", "x"}, {0, 1.234}, {1, 2.5}, {0, 3}, {1, 4}} {
			must(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
		}
		for cell, text := range texts {
			must(t, book.SetCellStr("Sheet1", cell, text))
		}
		file, err := book.WriteToBuffer()
		must(t, err)
		return file.String()
	}
	y, comma := Source{Target: "y"}, Source{Target: "y", Decimal: "comma"}
	checkOutcomes(t, []outcome{
		{with(map[string]string{"B4": "0,5"}), y, "x[1.234 2.5 0.5 4]"},
		{with(map[string]string{"B4": "1.234", "B5": "0,5"}), y, "x[1.234 2.5 1234 0.5]"},
		{with(map[string]string{"B4": "1,234"}), comma, "x[1.234 2.5 1.234 4]"},
		{with(map[string]string{"B4": "1,234"}), y, `"1,234" is taken to mark thousands`},
		{with(map[string]string{"XFD1": "note", "A9000": "end"}), y,
			`x[1.234 2.5 3 4] [0 1] [0 1 0 1] weights [] left out for lying alone, far from the table: ` +
				`the cells "XFD1", "A9000"`},
		{with(map[string]string{"XFD3": "note"}), y, `the cells "XFD3"`},
		{with(map[string]string{"XFD1": "z", "XFD2": "7"}), y, "x[1.234 2.5 3 4] z[7 NaN NaN NaN]"},
	})
}

func TestLIBSVMForms(t *testing.T) {
	checkOutcomes(t, []outcome{
		{"1 # nothing\n0 qid:1\n1 qid:2 2:5#c", Source{}, "2[0 0 5] [0 1] [1 0 1]"},
		{"1:2\n0:0.5 1:3\n1 1:4\n-1:0 1:5", Source{}, "1[0 3 4] [0 1] [1 0 1] weights [2 0.5 1]"},
		{"1:1 1:2\n0:1 1:3", Source{}, "1[2 3] [0 1] [1 0] weights []"},
		{"1:2 2:3\n0:1 4:3", Source{}, `line 1 starts with "1:2", not with a label`},
		{"1 1:2\n0,1 1:3", Source{}, `line 2 has several labels, "0,1"`},
		{"0,1 1:2\n1 1:3", Source{}, `line 1 has several labels`},
		{"0,1 1:2\n1 1:3", Source{Labels: "a\nb"}, "1[2 3] [a b]"},
	})
}

func TestGCT(t *testing.T) {
	const (
		old   = "#1.2\t\t\n2\t3\t\nName\tDescription\tA\tB\tC\ng\tan, odd one\t1\t2\t3\nh\t\t4\t\t6\n"
		newer = "#1.3\n1\t3\t2\t2\nid\tsymbol\tchr\tA\tB\tC\nage\tna\tna\t7\t8\t9\ny\tna\tna\tp\tq\tp\ng\tG\t1\t1\t2\t3"
	)
	checkOutcomes(t, []outcome{
		{old, Source{Labels: "id,y\nC,p\nB,q\nA,q"}, "g[1 2 3] h[4 NaN 6] [p q] [1 1 0]"},
		{old, Source{Labels: "3 2 1\n# q p\n0 0 1\n", Ignore: []string{"Description"}}, "[p q] [1 1 0]"},
		{old, Source{Labels: "3 2 1\n# q p\n1 0 1\n"}, "[p q] [0 1 0]"},
		{old, Source{Labels: "3 2 1\n#q p\np q p"}, "[p q] [0 1 0]"},
		{old, Source{Labels: "3 2 1\n# q p\n0 1 2"}, "the labels are more"},
		{old, Source{Labels: "3 2 1\n# q p\n0 1"}, "promises 3 labels, but there are 2"},
		{old[:strings.Index(old, "h\t")], Source{Labels: "a\nb\na"}, "promises 2 features of 3 examples"},
		{newer, Source{Target: "y"}, "g[1 2 3] [p q] [0 1 0]"},
		{newer, Source{Target: "y", Weights: "age"}, "g[1 2 3] [p q] [0 1 0] weights [7 8 9]"},
	})
}

func TestARFF(t *testing.T) {
	const head = "% A trial\n@RELATION 'a b'\n\n@attribute 'the dose' REAL % mg\n@attribute k{2, none,'it\\'s, ?'}\n" +
		"@attribute y { no, yes }\n@data\n"
	checkOutcomes(t, []outcome{
		{head + "1.5,none,yes\n% more\n?, 'it\\'s, ?', \"no\", {3}\n{}\n{0 4, 1 ?, 2 yes} {2}", Source{},
			`the dose[1.5 NaN 0 4] k["2" "it's, ?" "none"][2 1 0 NaN] [no yes] [1 0 0 1] weights [1 3 1 2] the last`},
		{head + "1,2,no\n2,none,no", Source{Target: "K"}, `y["no"][0 0] [2 none] [0 1]`},
		{head + "1,3,no", Source{}, `line 8: "3" is not among the values that are declared for "k"`},
		{head + "1,,no", Source{}, "line 8: it has 2 values"},
		{head + "{1 2, 1 2}", Source{}, `line 8: the index "1" is wrong`},
		{head + "{1 2", Source{}, "line 8: a sparse row"},
		{head + "1,'2,no", Source{}, "line 8: a quote is opened"},
		{head, Source{}, "no rows"},
		{"@relation r\n@data\n1", Source{}, "no rows"},
		{"@relation r\n@attribute bag relational", Source{}, `line 2: the type of "bag"`},
		{"@relation r\n", Source{}, "ends before @data"},
	})
}
