package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/internal/experiment/record"
)

// fact is a name with the values that the runs have for it.
type fact struct{ Name, Values string }

// factsOf lists the same names for any runs. What they do not say is empty.
func factsOf(runs []record.File) []fact {
	text := func(name string, of func(record.File) string) fact {
		values := slices.DeleteFunc(each(runs, of), func(value string) bool { return value == "" })
		// Shorter texts come first, which puts numbers in order too.
		slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		if strings.Contains(strings.Join(values, ""), ",") {
			return fact{name, some(slices.Compact(values), "; ")}
		}
		return fact{name, some(slices.Compact(values), ", ")}
	}
	count := func(name string, of func(record.File) int) fact {
		return text(name, func(run record.File) string { return strings.TrimLeft(fmt.Sprint(of(run)), "0") })
	}
	widest := slices.MaxFunc(runs, func(a, b record.File) int { return a.Ranks - b.Ranks })
	return []fact{
		{"Runs", fmt.Sprint(len(runs))},
		count("Ranks", func(run record.File) int { return run.Ranks }),
		count("Ranks a host", func(run record.File) int { return run.RanksPerHost }),
		count("Threads", func(run record.File) int { return run.Threads }),
		count("Examples", func(run record.File) int { return run.Examples }),
		count("Features", func(run record.File) int { return run.Features }),
		text("Rounds", func(run record.File) string { return fmt.Sprint(len(run.Rounds)) }),
		text("Policy", func(run record.File) string { return run.Policy }),
		text("Topology", func(run record.File) string { return run.Topology }),
		text("Simulated on", func(run record.File) string { return platformOf(run.Run) }),
		text("Kernel", func(run record.File) string { return strings.TrimSpace(run.Kernel + " " + run.ISA) }),
		text("Processor", func(run record.File) string { return run.Processor }),
		{"Binding", widest.Binding},
		text("MPI", func(run record.File) string { return run.MPI }),
		text("Transport", func(run record.File) string { return run.Transport }),
		text("Version", func(run record.File) string { return run.Version }),
		text("Commit", func(run record.File) string {
			hash, mark, _ := strings.Cut(run.Commit, "-")
			return strings.TrimSpace(fmt.Sprintf("%.12s %s", hash, mark))
		}),
		text("Result's hash", func(run record.File) string { return fmt.Sprintf("%.8s", run.ModelHash) }),
	}
}

// facts head the page, unless it has a table of several studies.
func (r *Report) facts() []fact {
	if len(r.studies()) > 1 {
		return nil
	}
	return slices.DeleteFunc(factsOf(r.Runs), func(f fact) bool { return f.Values == "" })
}

// studiesTable has a column for each study.
func (r *Report) studiesTable() table {
	studies := r.studies()
	t := table{append([]string{"Study"}, each(studies, func(runs []record.File) string { return runs[0].Study })...)}
	columns := each(studies, func(runs []record.File) []fact {
		fastest := fact{Name: "Fastest"}
		if own := slices.DeleteFunc(slices.Clone(r.settings), func(s *setting) bool {
			return s.Study != runs[0].Study
		}); len(own) > 0 {
			s := slices.MinFunc(own, byTime)
			fastest.Values = duration(s.Wall.Median) + " (" + strings.TrimPrefix(s.title(), s.Study+": ") + ")"
		}
		return append([]fact{fastest}, factsOf(runs)...)
	})
	for i, f := range columns[0] {
		if row := each(columns, func(facts []fact) string { return facts[i].Values }); slices.Max(row) != "" {
			t = append(t, append([]string{f.Name}, row...))
		}
	}
	return t
}
