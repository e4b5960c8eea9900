package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/sched/farm"
)

// findings open the page. There is one for each study and platform, about its fastest setting of the largest size.
func (r *Report) findings() (sentences []string) {
	if len(r.Runs) == 1 || len(r.settings) == 0 {
		return []string{"The " + finding(r.Runs[0].Run, 1)}
	}
	all := r.series()
	for _, series := range all {
		s := widest(series)[0]
		run, worker := s.typical().Run, "worker"
		if s.Oversubscribed {
			worker = "oversubscribed worker"
		}
		isBase := func(other []*setting) bool { return other[0].Platform != s.Platform && other[0].base == s }
		if !slices.ContainsFunc(all, isBase) {
			sentences = append(sentences, fmt.Sprintf("On %s (%s), the %s",
				plural.Count(s.Workers, worker), s.Name, finding(run, s.scalabilityOf(run))))
		}
	}
	return sentences
}

// finding names the largest loss and what to try, in a sentence that lacks its first word.
func finding(run *record.Run, scalability float64) string {
	const negligible = 0.05
	loss := greatest(costsOf(run, scalability)[1:])
	text := fmt.Sprintf("largest loss is %s, at %s of the time (%s of %s)",
		loss.cause, percent(loss.seconds/run.Wall), duration(loss.seconds), duration(run.Wall))
	if loss.seconds < negligible*run.Wall {
		return text + ", which is little: try more workers."
	}
	if len(loss.parts) > 0 {
		loss = greatest(loss.parts)
		text += fmt.Sprintf(", and its largest part is %s (%s)", loss.cause, duration(loss.seconds))
	}
	return text + ": try " + remedy(loss.cause, run) + "."
}

var remedies = map[cause]string{
	communication:    "fewer ranks with more --threads each, a faster network, or a larger job",
	serialWork:       "a larger job, as more workers would not shorten this part",
	extraComputation: "fewer workers, or fewer ranks a host in case they compete for memory bandwidth",
	oversubscription: "no more ranks times --threads on a host than it has processors, or --virtual-workers",
	setup:            "a longer job, or fewer ranks with more --threads each",
	launch:           "a longer job, or fewer ranks with more --threads each",
	reading:          "a faster disk, or a longer job",
	sending:          "fewer hosts, a faster network, or a longer job",
	preparing:        "more --threads for each rank, or a longer job",
	saving:           "a faster disk for the results",
	stopping:         "a longer time between interruptions",
}

func remedy(c cause, run *record.Run) string {
	switch {
	case c == imbalance && run.Policy != "auto":
		return "--sched auto, which moves work away from slow workers"
	case c == imbalance:
		busiest := slices.MaxFunc(run.Workers, func(a, b farm.Worker) int { return cmp.Compare(a.Compute, b.Compute) })
		return fmt.Sprintf("fewer workers or a smaller --chunk, and look at rank %d on %s, which computed longest",
			busiest.Rank, busiest.Host)
	case c == reading && run.Workload == "" && len(run.Stages) == 0:
		return "the data as one uncompressed NumPy file, " + remedies[c]
	case (c == communication || c == extraComputation) && run.Topology != string(farm.Auto) && run.Workload == "":
		return "--topology auto, " + remedies[c]
	}
	return remedies[c]
}
