package lshaped

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/smps"
	"github.com/gridboost/gridboost/internal/workload/simplex"
)

var inf = math.Inf(1)

// numbers holds a problem's numbers under the words that stand before them in its files.
type numbers map[string]float64

func entry(j, i int) string { return fmt.Sprintf("C%d R%d", j, i) }
func cost(j int) string     { return fmt.Sprintf("C%d OBJ", j) }
func side(i int) string     { return fmt.Sprintf("RHS R%d", i) }
func width(i int) string    { return fmt.Sprintf("RNG R%d", i) }
func lower(j int) string    { return fmt.Sprintf("LO BND C%d", j) }
func upper(j int) string    { return fmt.Sprintf("UP BND C%d", j) }

// instance is a random problem. It shares no code with the reader or the method.
type instance struct {
	firstColumns, firstRows, columns, rows int
	senses                                 []byte
	sign                                   float64 // -1 to maximise
	core                                   numbers
	stoch                                  string
	scenarios                              []scenario
}

type scenario struct {
	probability float64
	numbers
}

func newInstance(r *rand.Rand) *instance {
	whole := func(from, to int) float64 { return float64(from + r.IntN(to-from+1)) }
	p := &instance{firstColumns: 1 + r.IntN(4), firstRows: r.IntN(3), sign: float64(1 - 2*r.IntN(2)),
		core: numbers{"RHS OBJ": whole(-5, 5)}}
	p.columns, p.rows = p.firstColumns+2+r.IntN(6), p.firstRows+1+r.IntN(4)
	var random []string
	for j := range p.columns {
		x := whole(-3, 3) // suits the core
		p.core[cost(j)], p.core[lower(j)], p.core[upper(j)] = whole(-4, 4), x-whole(0, 4), x+whole(0, 4)
		if r.IntN(3) == 0 {
			p.core[lower(j)] = -inf
		}
		if r.IntN(3) == 0 {
			p.core[upper(j)] = inf
		}
		for i := range p.rows {
			if r.IntN(3) > 0 && (i >= p.firstRows || j < p.firstColumns) {
				p.core[entry(j, i)] = whole(-3, 3)
				p.core[side(i)] += x * p.core[entry(j, i)]
			}
		}
		if random = append(random, entry(j, p.rows-1)); j >= p.firstColumns {
			random = append(random, []string{cost(j), lower(j), upper(j)}[r.IntN(3)])
		}
	}
	for i := range p.rows {
		if p.senses = append(p.senses, "LGE"[r.IntN(3)]); i >= p.firstRows {
			random = append(random, side(i))
		}
		if r.IntN(3) == 0 {
			if p.core[width(i)] = whole(-5, 5); i >= p.firstRows {
				random = append(random, width(i))
			}
		}
	}
	r.Shuffle(len(random), func(a, b int) { random[a], random[b] = random[b], random[a] })
	p.scenarios = []scenario{{1, p.core}}
	p.addBlock(r, "INDEP", random[:1])
	p.addBlock(r, "BLOCKS", random[1:3])
	p.addBlock(r, "SCENARIOS", random[3:5])
	return p
}

// addBlock makes some numbers random. Where the form allows, later outcomes inherit from the first.
func (p *instance) addBlock(r *rand.Rand, form string, names []string) {
	operation := []string{"REPLACE", "ADD"}[r.IntN(2)]
	p.stoch += fmt.Sprintf("%s DISCRETE %s\n", form, operation)
	var product []scenario
	first := numbers{}
	for k, probability := range [][]float64{{1}, {0.25, 0.75}, {0.5, 0.2, 0.3}}[r.IntN(3)] {
		switch form {
		case "BLOCKS":
			p.stoch += fmt.Sprintf(" BL B T2 %g\n", probability)
		case "SCENARIOS":
			p.stoch += fmt.Sprintf(" SC S%d %s %g T2\n", k, []string{"ROOT", "S0"}[min(k, 1)], probability)
		}
		changes := maps.Clone(first)
		for _, name := range names {
			if k > 0 && form != "INDEP" && r.IntN(3) == 0 {
				continue
			}
			written := float64(r.IntN(5)-2) / 2
			if changes[name] = p.core[name] + written; operation == "REPLACE" {
				written = changes[name]
			}
			if p.stoch += fmt.Sprintf(" %s %g", name, written); form == "INDEP" {
				p.stoch += fmt.Sprintf(" T2 %g", probability)
			}
			p.stoch += "\n"
		}
		if k == 0 {
			first = changes
		}
		for _, s := range p.scenarios {
			s = scenario{s.probability * probability, maps.Clone(s.numbers)}
			maps.Copy(s.numbers, changes)
			product = append(product, s)
		}
	}
	p.scenarios = product
}

func (p *instance) write(t *testing.T, folder string) smps.Files {
	var core strings.Builder
	fmt.Fprintf(&core, "NAME\nOBJSENSE %s\nROWS\n N OBJ\n", map[float64]string{1: "MIN", -1: "MAX"}[p.sign])
	for i, sense := range p.senses {
		fmt.Fprintf(&core, " %c R%d\n", sense, i)
	}
	list := func(count int, name func(int) string) {
		for k := range count {
			if value, given := p.core[name(k)]; given {
				fmt.Fprintf(&core, " %s %g\n", name(k), value)
			}
		}
	}
	core.WriteString("COLUMNS\n")
	list(p.columns, cost)
	for j := range p.columns {
		list(p.rows, func(i int) string { return entry(j, i) })
	}
	fmt.Fprintf(&core, "RHS\n RHS OBJ %g\n", p.core["RHS OBJ"])
	list(p.rows, side)
	core.WriteString("RANGES\n")
	list(p.rows, width)
	core.WriteString("BOUNDS\n")
	list(p.columns, lower)
	list(p.columns, upper)
	files := smps.Files{
		Core: filepath.Join(folder, "p.cor"), Time: filepath.Join(folder, "p.tim"),
		Stoch: filepath.Join(folder, "p.sto"),
	}
	for path, text := range map[string]string{
		files.Core: core.String(), files.Stoch: "STOCH\n" + p.stoch,
		files.Time: fmt.Sprintf("TIME\nPERIODS\n C0 OBJ T1\n C%d R%d T2\n", p.firstColumns, p.firstRows),
	} {
		if err := os.WriteFile(path, []byte(text+"ENDATA\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func (p *instance) rowBounds(n numbers, i int) (low, high float64) {
	b := n[side(i)]
	w, ranged := n[width(i)]
	if !ranged {
		w = inf
	}
	switch {
	case p.senses[i] == 'L':
		return b - math.Abs(w), b
	case p.senses[i] == 'G':
		return b, b + math.Abs(w)
	case ranged:
		return min(b, b+w), max(b, b+w)
	}
	return b, b
}

// equivalent solves all scenarios as one program, with the first stage held at x if that is given.
func (p *instance) equivalent(t *testing.T, x []float64) (simplex.Status, float64) {
	var lp simplex.Problem
	var rowLower, rowUpper []float64
	add := func(s scenario, fromColumn, toColumn, fromRow, toRow int) {
		offset := len(lp.Columns) - fromColumn
		for j := fromColumn; j < toColumn; j++ {
			lp.Columns, lp.Cost = append(lp.Columns, nil), append(lp.Cost, p.sign*s.probability*s.numbers[cost(j)])
			lp.Lower, lp.Upper = append(lp.Lower, s.numbers[lower(j)]), append(lp.Upper, s.numbers[upper(j)])
		}
		for i := fromRow; i < toRow; i++ {
			for j := range toColumn {
				column := j
				if j >= p.firstColumns {
					column += offset
				}
				lp.Columns[column] = append(lp.Columns[column],
					simplex.Entry{Row: len(rowLower), Value: s.numbers[entry(j, i)]})
			}
			low, high := p.rowBounds(s.numbers, i)
			rowLower, rowUpper = append(rowLower, low), append(rowUpper, high)
		}
	}
	add(scenario{1, p.core}, 0, p.firstColumns, 0, p.firstRows)
	for _, s := range p.scenarios {
		add(s, p.firstColumns, p.columns, p.firstRows, p.rows)
	}
	copy(lp.Lower, x)
	copy(lp.Upper, x)
	lp.Lower, lp.Upper = append(lp.Lower, rowLower...), append(lp.Upper, rowUpper...)
	solver := simplex.New(lp)
	status, err := solver.Solve()
	if err != nil {
		t.Fatal(err)
	}
	return status, p.sign*solver.Objective() - p.core["RHS OBJ"]
}
