package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/sched/farm"
)

// Report is the doctor's findings.
type Report struct {
	MPI string `json:"mpi"`
	// Launcher is empty for a process that runs alone.
	Launcher  string   `json:"launcher"`
	RankCount int      `json:"rank_count"`
	Size      int      `json:"size"` // repeats RankCount, under a name that scripts may know
	Hosts     []string `json:"hosts"`
	Sites     []string `json:"sites"`
	SameBuild bool     `json:"same_build"`
	Ranks     []Rank   `json:"ranks"`
	// Warnings may cost speed; Problems make the job unfit to run.
	Warnings []string `json:"warnings"`
	Problems []string `json:"problems"`
}

// Diagnose judges a survey, with sites as for training.
func Diagnose(ranks []Rank, launcher string, sites []farm.Site) (*Report, error) {
	r := &Report{MPI: ranks[0].MPI, Launcher: launcher, RankCount: len(ranks), Size: len(ranks), Ranks: ranks}
	var hosts []string
	for _, rank := range ranks {
		hosts = append(hosts, rank.Host)
	}
	names, err := farm.SitesOf(sites, hosts)
	if err != nil && !r.AnySilent() { // a silent rank's host may be the one that was meant
		return nil, err
	}
	for i := range ranks {
		ranks[i].Site = names[i]
	}
	r.Hosts, _ = group(ranks, func(rank Rank) string { return rank.Host })
	r.Sites, _ = group(ranks, func(rank Rank) string { return rank.Site })
	r.checkAnswers()
	r.checkBuilds()
	r.checkLibraries()
	r.checkBinding()
	r.checkSharing()
	return r, nil
}

// AnySilent reports whether a rank failed to answer, so that the job cannot be closed in good order.
func (r *Report) AnySilent() bool { return slices.ContainsFunc(r.Ranks, isSilent) }

// Err is all the problems in one error, or nil.
func (r *Report) Err() error {
	if len(r.Problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(r.Problems, "; "))
}

func isSilent(rank Rank) bool { return rank.Silent }

func (r *Report) checkAnswers() {
	if silent := filter(r.Ranks, isSilent); len(silent) > 0 {
		r.Problems = append(r.Problems, "no answer from "+describe(silent)+
			": look for a stopped process, a firewall, or a network that does not join all hosts")
	}
}

func (r *Report) checkBuilds() {
	builds, ranks := group(r.Ranks, func(rank Rank) string { return rank.Build })
	r.SameBuild = len(builds) == 1 && len(ranks[0]) == r.Size
	if len(builds) > 1 {
		for i, build := range builds {
			builds[i] = fmt.Sprintf("%.12s is on %s", build, describe(ranks[i]))
		}
		r.Problems = append(r.Problems,
			"the ranks run different builds ("+strings.Join(builds, "; ")+"): copy one executable to all hosts")
	}
	causes, ranks := group(r.Ranks, func(rank Rank) string { return rank.BuildError })
	for i, cause := range causes {
		r.Problems = append(r.Problems, fmt.Sprintf("the build of %s is unknown: %s", describe(ranks[i]), cause))
	}
}

func (r *Report) checkLibraries() {
	libraries, ranks := group(r.Ranks, func(rank Rank) string { return rank.MPI })
	for i := 1; i < len(libraries); i++ {
		r.Warnings = append(r.Warnings,
			fmt.Sprintf("rank 0 has %s, but there is %s for %s", r.MPI, libraries[i], describe(ranks[i])))
	}
}

func (r *Report) checkBinding() {
	if bound := filter(r.Ranks, func(rank Rank) bool { return rank.Cores == 1 && rank.HostCores > 1 }); len(bound) > 0 {
		r.Warnings = append(r.Warnings, "bound to one core: "+describe(bound)+
			". That suits a rank per core; for threads, pass --bind-to none to mpirun or --cpus-per-task to srun")
	}
}

// checkSharing looks for an affinity mask that confines more ranks than it has processors.
func (r *Report) checkSharing() {
	_, hosts := group(r.Ranks, func(rank Rank) string { return rank.Host })
	oversubscribed := map[int]bool{}
	for _, neighbours := range hosts {
		_, masks := group(neighbours, func(rank Rank) string { return ranges(rank.CPUs) })
		for _, alike := range masks {
			mask := alike[0].CPUs
			confined := filter(neighbours, func(rank Rank) bool {
				return !slices.ContainsFunc(rank.CPUs, func(cpu int) bool { return !slices.Contains(mask, cpu) })
			})
			for _, rank := range confined {
				oversubscribed[rank.Rank] = oversubscribed[rank.Rank] || len(confined) > len(mask)
			}
		}
	}
	if sharing := filter(r.Ranks, func(rank Rank) bool { return oversubscribed[rank.Rank] }); len(sharing) > 0 {
		r.Warnings = append(r.Warnings, "sharing cores: "+describe(sharing)+
			". They outnumber the processors they may use, which is harmless only for a rank 0 that does not search")
	}
}

func filter(ranks []Rank, keep func(Rank) bool) []Rank {
	return slices.DeleteFunc(slices.Clone(ranks), func(rank Rank) bool { return !keep(rank) })
}

// group sorts ranks by a key, in order of first appearance, and leaves out those whose key is empty.
func group(ranks []Rank, keyOf func(Rank) string) (keys []string, members [][]Rank) {
	places := map[string]int{}
	for _, rank := range ranks {
		key := keyOf(rank)
		if key == "" {
			continue
		}
		if _, seen := places[key]; !seen {
			places[key] = len(keys)
			keys, members = append(keys, key), append(members, nil)
		}
		members[places[key]] = append(members[places[key]], rank)
	}
	return keys, members
}
