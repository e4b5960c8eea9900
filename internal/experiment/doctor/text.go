package doctor

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/sched/farm"
)

// Text is the report without its problems, which Err returns.
func (r *Report) Text() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	build := "not known to be the same on all ranks"
	if r.SameBuild {
		build = fmt.Sprintf("%.12s on all ranks", r.Ranks[0].Build)
	}
	fmt.Fprintf(table, "MPI\t%s\nlauncher\t%s\nranks\t%d\nhosts\t%d\nsites\t%s\nbuild\t%s\n\n",
		r.MPI, cmp.Or(r.Launcher, "none"), r.Size, len(r.Hosts), strings.Join(r.Sites, ", "), build)
	fmt.Fprintln(table, "rank\thost\tsite\tcores\tprocessors\tbuild\tround trip, ms (least, median)")
	for _, rank := range r.Ranks {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%.12s\t%s\n", rank.Rank, cmp.Or(rank.Host, "?"), cmp.Or(rank.Site, "?"),
			rank.coresText(), cmp.Or(ranges(rank.CPUs), "?"), cmp.Or(rank.Build, "?"), rank.roundTripText())
	}
	_ = table.Flush() // a Builder cannot fail
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "\n%v\n", farm.Warning{Text: warning})
	}
	return text.String()
}

func (r Rank) coresText() string {
	switch {
	case r.Cores == 0:
		return "?"
	case r.CPUQuota > 0:
		return fmt.Sprintf("%d of %d, quota %.3g", r.Cores, r.HostCores, r.CPUQuota)
	}
	return fmt.Sprintf("%d of %d", r.Cores, r.HostCores)
}

func (r Rank) roundTripText() string {
	switch {
	case r.Silent:
		return "no answer"
	case r.RoundTrip == nil:
		return "-"
	}
	return fmt.Sprintf("%.2f, %.2f", 1000*r.RoundTrip.Least, 1000*r.RoundTrip.Median)
}

// describe names ranks and their first few hosts, as in "ranks 1-3,7 on a, b".
func describe(ranks []Rank) string {
	const hostsShown = 4
	var numbers []int
	for _, rank := range ranks {
		numbers = append(numbers, rank.Rank)
	}
	text := "ranks " + ranges(numbers)
	if len(ranks) == 1 {
		text = "rank " + ranges(numbers)
	}
	if hosts, _ := group(ranks, func(rank Rank) string { return rank.Host }); len(hosts) > 0 {
		text += " on " + plural.List(hosts, hostsShown, ", ")
	}
	return text
}

// ranges writes ascending numbers as in "0-3,8".
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		part := strconv.Itoa(numbers[0])
		if run > 1 {
			part += "-" + strconv.Itoa(numbers[run-1])
		}
		parts, numbers = append(parts, part), numbers[run:]
	}
	return strings.Join(parts, ",")
}
