package smps

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// sample is three files in the fixed layout.
const sample = `* A comment
NAME          SAMPLE
ROWS
 N  COST
 L  CAP
 N  NOTE
 G  NEED
 E  FLOW
COLUMNS
    BUILD     COST               2.0   CAP                1.0
    BUILD     NEED               1.0   NOTE               9.0
    BUY       COST              30.0   NEED               1.0
    SELL      FLOW               1.0
RHS
    RHS       CAP                8.0   COST              -5.0
RANGES
    RNG       FLOW              -2.0
BOUNDS
 UP BND       BUILD              7.0
 MI BND       SELL
ENDATA
--
TIME          SAMPLE
PERIODS
    BUILD     CAP                      NOW
    BUY       NEED                     LATER
ENDATA
--
STOCH         SAMPLE
INDEP         DISCRETE
    RHS       NEED               3.0   LATER             0.25
    RHS       NEED               6.0   LATER             0.75
BLOCKS        DISCRETE
 BL PRICES    LATER              0.5
    BUY       COST              20.0   FLOW               4.0
 BL PRICES    LATER              0.5
    BUY       COST              40.0
 UP BND       SELL               1.5
ENDATA
`

func readSample(t *testing.T, replacements ...string) (*Problem, []string, error) {
	t.Helper()
	text := strings.NewReplacer(replacements...).Replace(sample)
	if len(replacements) > 0 && text == sample {
		t.Fatalf("%q changes nothing", replacements)
	}
	stem := filepath.Join(t.TempDir(), "p")
	for k, content := range strings.Split(text, "--") {
		if err := os.WriteFile(stem+[]string{".cor", ".TIM", ".stoch"}[k], []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	files, err := Files{Core: stem + ".cor"}.Complete()
	if err != nil {
		return nil, nil, err
	}
	return Read(files)
}

func TestSpellingsGiveOneProblem(t *testing.T) {
	inf := math.Inf(1)
	need, price, flow := Target{RHS, 1, 0}, Target{Cost, 1, 0}, Target{Coefficient, 1, 1}
	want := &Problem{
		Name: "SAMPLE", Constant: 5,
		Rows: []Row{{"CAP", false, 'L', 8, inf}, {"NEED", true, 'G', 0, inf}, {"FLOW", true, 'E', 0, -2}},
		Columns: []Column{
			{"BUILD", false, 2, 0, 7, []Entry{{0, 1}, {1, 1}}},
			{"BUY", true, 30, 0, inf, []Entry{{1, 1}, {2, 0}}},
			{"SELL", true, 0, -inf, inf, []Entry{{2, 1}}},
		},
		Blocks: []Block{
			{[]Outcome{{0.25, []Change{{need, 3}}}, {0.75, []Change{{need, 6}}}}},
			{[]Outcome{{0.5, []Change{{price, 20}, {flow, 4}}}, {
				0.5, []Change{{price, 40}, {flow, 4}, {Target{Upper, 2, 0}, 1.5}},
			}}},
		},
	}
	for name, replacements := range map[string][]string{
		"as it is":         nil,
		"CRLF and a BOM":   {"\n", "\r\n", "* A", "\ufeff* A"},
		"CR":               {"\n", "\r"},
		"tabs":             {"  ", "\t"},
		"no indent":        {"\n    ", "\n", "\n ", "\n"},
		"Fortran":          {"30.0", "3D+1", "0.25", "2.5d-1"},
		"no set names":     {"RHS       CAP", "CAP", "RNG", "", "BND", ""},
		"blanks in names":  {"NOTE", "N TE", "COST", "CO T", "PRICES", "PR CES"},
		"free, with value": {"MI BND       SELL", "fr BND SELL 0 $ comment"},
		"infinite bound":   {"MI BND       SELL", "LO BND SELL -1e30\n PL BND SELL"},
		"no periods":       {"LATER             0.25", "0.25", "LATER              0.5", "0.5"},
		"objective first":  {"CAP                      NOW", "COST NOW"},
		"explicit time": {
			"PERIODS", "PERIODS EXPLICIT", "BUILD     CAP                      NOW", "NOW",
			"BUY       NEED                     LATER", "LATER\nROWS\n COST NOW\n CAP NOW\n NEED LATER\n FLOW LATER\n" +
				"COLUMNS\n SELL LATER\n BUY LATER\n BUILD NOW",
		},
		"scenarios": {"BLOCKS ", "SCENARIOS ", "DISCRETE\n BL PRICES    LATER              0.5",
			"\n SC A 'ROOT' 0.5 NOW\n BUILD COST 2", "BL PRICES    LATER              0.5", "SC B A 0.5 LATER"},
	} {
		if got, warnings, err := readSample(t, replacements...); err != nil || warnings != nil ||
			!reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %q, %v", name, got, warnings, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, replacements := range map[string][]string{
		"p.cor: line 13: integer":                       {"    SELL      FLOW", " M 'MARKER' 'INTORG'\n SELL FLOW"},
		"p.cor: line 20: integer":                       {" MI ", " BV "},
		`line 12: "30,0" is not a number`:               {"30.0", "30,0"},
		`line 12: the cost of "BUY" must be finite`:     {"30.0", "1e99"},
		`line 13: the core has no row "FLAW"`:           {"SELL      FLOW", "SELL      FLAW"},
		`"BUILD" in "CAP" is given twice`:               {"BUILD     NEED", "BUILD CAP 9\n BUILD NEED"},
		`two rows named "CAP"`:                          {"N  NOTE", "N  CAP"},
		"the section QUADOBJ":                           {"RANGES", "QUADOBJ"},
		"without ENDATA":                                {"1.5\nENDATA", "1.5"},
		`p.TIM: line 6: "LAST" is a third period`:       {"LATER\n", "LATER\n SELL FLOW LAST\n"},
		`"SELL" of the second stage appears in "CAP"`:   {"SELL      FLOW", "SELL      CAP "},
		"INDEP NORMAL is not supported":                 {"INDEP         DISCRETE", "INDEP NORMAL"},
		`right-hand side of "NEED" add up to 0.95, not`: {"0.75", "0.70"},
		"-0.25 is not between 0 and 1":                  {" 0.25", "-0.25"},
		`"CAP" belongs to the first stage`:              {"RHS       NEED", "RHS       CAP "},
		"already has a distribution, from line 4":       {"BUY       COST              40.0", "RHS NEED 1"},
		`"BYU" is neither a column`:                     {"BUY       COST              40.0", "BYU COST 1"},
		"expected BL before":                            {"DISCRETE\n BL", "DISCRETE\n*BL"},
		"p.stoch: the file is empty":                    {sample[strings.Index(sample, "STOCH"):], ""},
		"name the stoch file with --stoch":              {"--\nSTOCH", "STOCH"},
	} {
		if _, _, err := readSample(t, replacements...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestConventionsAreAnnounced(t *testing.T) {
	p, warnings, err := readSample(t, " 7.0", "-7.0", "RANGES", " OTHER CAP 1\nRANGES", "0.75", "0.7495")
	if err != nil {
		t.Fatal(err)
	}
	if len(warnings) != 3 || !math.IsInf(p.Columns[0].Lower, -1) || p.Rows[0].RHS != 8 ||
		math.Abs(p.Blocks[0].Outcomes[0].Probability-0.25/0.9995) > 1e-15 {
		t.Errorf("got %+v and %q", p, warnings)
	}
}

func TestRepeatedValuesCountOnce(t *testing.T) {
	want, _, err := readSample(t)
	if err != nil {
		t.Fatal(err)
	}
	for _, start := range []string{
		"RHS       CAP", "SELL      FLOW", "RNG", "MI BND", "BUY       COST              40.0",
	} {
		line, _, _ := strings.Cut(sample[strings.Index(sample, start):], "\n")
		if got, _, err := readSample(t, line, line+"\n "+line); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q twice: got %+v, %v", line, got, err)
		}
	}
}
