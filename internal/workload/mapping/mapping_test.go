package mapping

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
	"github.com/gridboost/gridboost/sched/etc"
)

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "times")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func compared(t *testing.T, in Instance, heuristics ...string) *Comparison {
	c, err := Compare(in, heuristics, 0, time.Now().Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestBraunReference(t *testing.T) {
	path := mpitest.Shared(t, "data/braun/reference.csv")
	text, _ := os.ReadFile(path)
	table, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(table) < 2 {
		t.Fatalf("%d rows, %v", len(table), err)
	}
	columns := map[string]string{"duplex": "minmin", "sufferage-passes": "sufferage_pass"}
	for _, row := range table[1:] {
		in, err := ReadMatrix(filepath.Join(filepath.Dir(path), row[0]), Shape{})
		if err != nil {
			t.Fatal(err)
		}
		known := func(column string) float64 {
			value, _ := strconv.ParseFloat(row[slices.Index(table[0], column)], 64)
			return value
		}
		c := compared(t, in, "olb", "met", "mct", "minmin", "maxmin", "duplex", "sufferage", "sufferage-passes")
		for _, r := range c.Results {
			column, renamed := columns[r.Heuristic]
			if !renamed {
				column = r.Heuristic
			}
			if math.Abs(r.Makespan-known(column)) > 0.001 {
				t.Errorf("%s, %s: got %.3f, want %.3f", row[0], r.Heuristic, r.Makespan, known(column))
			}
		}
		if math.Abs(c.LowerBound/known("lp_bound")-1) > 1e-6 {
			t.Errorf("%s: the bound is %.3f, want %.3f", row[0], c.LowerBound, known("lp_bound"))
		}
	}
}

func TestSpellingsOfAMatrix(t *testing.T) {
	want := [][]float64{{8, 10.5, 6}, {15, 18, math.Inf(1)}}
	for _, text := range []string{
		"8 10.5 6\n15 18 inf\n",
		"\ufeff8,10.5,6,\r\n\r\n15,18,Inf,",
		"8;10,5;6\n15;18;inf\n",
		"# times\n 8\t 10.5\t6\r15\t18\tinf\r",
		"2 3\n8\n10.5\n6\n15\n18\ninf\n",
		"2\n3\n8 10.5 6\n15 18 inf\n",
		"a,b,c\n8,1.05e1,6\n15,18,inf\n",
		"task,a,b,c\n\"x, y\",8,10.5,6\nz,15,18,inf\n",
		"task,a,b,c\nx;y,8,10.5,6\nz\tw,15,18,inf\n",
		"task,a,b,c\nx;1,8,10.5,6\nx;2,15,18,inf\n",
		"task;a;b;c\nx, y;8;10,5;6\nz\tw;15;18;inf\n",
		"task a b c\nx,y 8 10.5 6\nz 15 18 inf\n",
		"8,\t10.5,\t6\n15,\t18,\tinf\n",
		"a b c\n8\t10.5\t6\n15\t18\tinf\n",
		"2 3\n8,10.5,6\n15,18,inf\n",
		"Times; in s,,,\nWeek 12\ntask,a,b,c\nx,8,10.5,6\nz,15,18,inf\n",
		"Times\na,b,c\n8,10.5,6\n15,18,inf\n",
		",0,1,2\n0,8,10.5,6\n1,15,18,inf\n",
	} {
		if in, err := ReadMatrix(fileOf(t, text), Shape{}); err != nil || !reflect.DeepEqual(in.Times, want) {
			t.Errorf("%q: got %v, %v", text, in.Times, err)
		}
	}
}

func TestBadMatrices(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "it is empty",
		"1 2 3\n4 5\n":             "line 2 has 2 cells, and line 1 has 3",
		"1,2,3\n4,x,6\n":           `line 2, column 2: "x" is not a number`,
		"1,2,3\n4,,6\n":            "line 2, column 2: the cell is empty",
		"1 2 3\n4 -5 6\n":          "-5 is negative",
		"1 2 3\n4 nan 6\n":         "is not a number",
		"1 2 3\ninf inf inf\n":     "line 2: no machine can run this task",
		"1.5\n2\n3\n4\n":           "give --machines",
		"2 2\n3 4\n5 6\n":          "say which with --tasks and --machines",
		"1;1,200;3\n4;5;6\n":       "may mark decimals or thousands",
		"a,b\nx,-,-\ny,1,2\n":      `line 2, column 2: "-" is not a number`,
		"a,1,2\ntask,m,n\nz,1,2\n": `line 2, column 2: "m" is not a number`,
		"task,a,b\n,s,s\ny,1,2\n":  `line 2, column 2: "s" is not a number`,
		"a,1,2\nTotal,1,2\n":       "may be a task or a summary",
		"5 3\n1 2 3\n4 5 6\n":      "announces 5 tasks on 3 machines",
		"\x93NUMPY\x01\x00v\x00":   "it is not text",
	} {
		path := fileOf(t, text)
		if _, err := ReadMatrix(path, Shape{}); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestDeadlinesFindTheirTasks(t *testing.T) {
	in := Instance{Problem: etc.Problem{Times: [][]float64{{1}, {2}, {3}}}, TaskNames: []string{"a", "b", "c"}}
	for _, text := range []string{
		"4\n5.5\ninf\n", "4, 5.5, inf", "deadline\n4\n5.5\ninf", "due date\n4\n5.5\ninf",
		"task,due\nc,inf\na,4\nb,5.5\n",
		"Deadline (s),task\ninf,c\n4,a\n5.5,b\n",
		",owner,task,weight,due,note\n0,b,c,1,inf\n1,c,a,2,4,soon\n2,a,b,3,5.5\n",
		"due,owner,step\ninf,x,c\n4,y,a\n5.5,z,b\n",
		"Deadlines, March\n\ntask;due\nc;inf\na;4\nb;5,5\n",
		"Deadlines of week 12\ntask due\nc inf\na 4\nb 5.5\n",
		"due,task\ns,-\ninf,c\n4,a\n5.5,b\n",
		"Task deadlines\ntask due\nc inf\na 4\nb 5.5\n",
		"Plan\ntask,end\nc,inf\na,4\nb,5.5\n",
		"Deadlines\nc,inf\na,4\nb,5.5\n",
	} {
		if err := in.ReadDeadlines(fileOf(t, text)); err != nil ||
			!slices.Equal(in.Deadlines, []float64{4, 5.5, math.Inf(1)}) {
			t.Errorf("%q: got %v, %v", text, in.Deadlines, err)
		}
	}
	for text, want := range map[string]string{
		"4\n5\n":                        "2 deadlines for 3 tasks",
		"due,task\n4,a\n5,b\n":          "2 deadlines for 3 tasks",
		"a,1\nb,2\nd,3\n":               `line 3, column 1: task "d"`,
		"due,task\n1,a\n2,b\n3,d\n":     `line 4, column 2: task "d"`,
		"task,due\na,1\nb,\nc,3\n":      "line 3, column 2: the cell is empty",
		"task,due\na,1\nb,2,5\nc,3\n":   "line 3 has 3 cells, and line 1 has 2",
		"due,deadline\n1,1\n2,2\n3,3\n": `both "due" and "deadline"`,
	} {
		if err := in.ReadDeadlines(fileOf(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNumberedDeadlinesGoByNumber(t *testing.T) {
	in := Instance{Problem: etc.Problem{Times: [][]float64{{1}, {2}, {3}}}}
	for _, text := range []string{"1 4\n2 5\n3 6\n", "due,task\n4,1\n5,2\n6,3\n", "due,weight\n4,9\n5,1\n6,1\n"} {
		if err := in.ReadDeadlines(fileOf(t, text)); err != nil || !slices.Equal(in.Deadlines, []float64{4, 5, 6}) {
			t.Errorf("%q: got %v, %v", text, in.Deadlines, err)
		}
	}
	if err := in.ReadDeadlines(fileOf(t, "due,task\n6,3\n4,1\n5,2\n")); err == nil ||
		!strings.Contains(err.Error(), "do not count the tasks") {
		t.Errorf("shuffled numbers: got %v, %v", in.Deadlines, err)
	}
}

func TestSavedMatricesReadBack(t *testing.T) {
	for _, shape := range []Shape{{1, 1}, {2, 2}, {1, 5}, {5, 1}, {30, 7}} {
		times, _ := etc.Generate("u_i_hihi", shape.Tasks, shape.Machines, 3)
		var text strings.Builder
		if err := (&Instance{Problem: etc.Problem{Times: times}}).WriteMatrix(&text); err != nil {
			t.Fatal(err)
		}
		if in, err := ReadMatrix(fileOf(t, text.String()), Shape{}); err != nil || !reflect.DeepEqual(in.Times, times) {
			t.Errorf("%v: %v", shape, err)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	in := Instance{Problem: etc.Problem{
		Times: [][]float64{{1, 9}, {9, 1}},
	}, TaskNames: []string{"=1+1", "<b>&"}, MachineNames: []string{"</text>", "$x$"}}
	c := compared(t, in, "minmin")
	var chart, schedule bytes.Buffer
	if err := errors.Join(c.WriteGantt(&chart, "svg"), c.WriteSchedule(&schedule)); err != nil {
		t.Fatal(err)
	}
	var texts []string
	for decoder := xml.NewDecoder(&chart); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
	for _, name := range slices.Concat(in.TaskNames, in.MachineNames) {
		if !slices.Contains(texts, name) {
			t.Errorf("the chart lacks %q", name)
		}
	}
	if strings.Contains(schedule.String(), "\n=") {
		t.Errorf("a formula in %q", &schedule)
	}
}
