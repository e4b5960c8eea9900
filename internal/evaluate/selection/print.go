package selection

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/gridboost/gridboost/boost"
)

// Text is the report, without its warnings, for people to read.
func (r *Report) Text() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	head := []string{"#", "feature", "round", "when", "suggests", "weight"}
	if r.Validation != nil {
		head = append(head, "folds")
	}
	if r.Stability != nil {
		head = append(head, "stability")
	}
	fmt.Fprintln(columns, strings.Join(append(head, "ties"), "\t"))
	for i, f := range r.Features {
		cells := []string{
			strconv.Itoa(i + 1), f.Name, strconv.Itoa(f.Round), f.rule(), f.Class, fmt.Sprintf("%.3f", f.Weight),
		}
		for _, share := range []*float64{f.FoldShare, f.Stability} {
			if share != nil {
				cells = append(cells, fmt.Sprintf("%.0f%%", 100**share))
			}
		}
		cells = append(cells, cmp.Or(someOf(f.Ties), "-"))
		for i := range cells {
			cells[i] = printable(cells[i])
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a Builder cannot fail
	r.writeChecks(&text)
	return text.String()
}

func (r *Report) writeChecks(text *strings.Builder) {
	if v := r.Validation; v != nil {
		fmt.Fprintf(text, "\ncross-validated error %.2f%% over %d folds", 100**r.CVError, v.Folds)
		if len(v.Errors) > 1 {
			fmt.Fprintf(text, ", %d times (%.2f%% to %.2f%%)",
				len(v.Errors), 100*slices.Min(v.Errors), 100*slices.Max(v.Errors))
		}
		fmt.Fprintf(text, "; balanced %.2f%%; always the largest class %.2f%%\n",
			100*v.BalancedError, 100*v.MajorityError)
	}
	if b := r.Baseline; b != nil {
		fmt.Fprintf(text, "with permuted labels %.2f%%, the mean of %d; p = %.3g\n",
			100*b.MeanError, len(b.Errors), b.PValue)
	}
	if s := r.Stability; s != nil {
		var leaders []string
		for _, f := range s.Features[:min(len(s.Features), 5)] {
			leaders = append(leaders, fmt.Sprintf("%s %.0f%%", printable(f.Name), 100*f.Share))
		}
		fmt.Fprintf(text, "most often selected on %d halves of the rows: %s\n",
			s.Subsamples, cmp.Or(strings.Join(leaders, ", "), "none"))
	}
}

// rule spells out the side that votes for the class.
func (f Feature) rule() (rule string) {
	below := f.Direction == boost.Below
	onlyMissing := f.Missing != "" && (f.Threshold == nil && len(f.Categories) == 0 ||
		f.Threshold != nil && math.Abs(*f.Threshold) == math.MaxFloat64)
	switch {
	case onlyMissing && f.Missing == f.Direction:
		return "missing"
	case onlyMissing:
		return "not missing"
	case f.Threshold == nil && below:
		rule = "in {" + someOf(f.Categories) + "}"
	case f.Threshold == nil:
		rule = "not in {" + someOf(f.Categories) + "}"
	case below:
		rule = fmt.Sprintf("< %.10g", *f.Threshold)
	default:
		rule = fmt.Sprintf(">= %.10g", *f.Threshold)
	}
	if f.Missing == f.Direction {
		rule += " or missing"
	}
	return rule
}

// printable keeps a name from breaking the lines, or from controlling a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
