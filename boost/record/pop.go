package record

// POP holds the efficiencies that the POP centre defines, each from 0 to 1. They cover the rounds, without set-up.
type POP struct {
	// Parallel is the product of the other two.
	Parallel float64 `json:"parallel_efficiency"`
	// LoadBalance is the workers' mean time computing over the largest.
	LoadBalance float64 `json:"load_balance"`
	// Communication is the largest time computing over the time of the rounds.
	Communication float64 `json:"communication_efficiency"`
}

// RoundsSeconds is the time of all rounds that this run timed, which leaves out those from a checkpoint.
func (r *Run) RoundsSeconds() (sum float64) {
	for i, round := range r.Rounds {
		if i >= r.ResumedFrom {
			sum += round.Seconds
		}
	}
	return sum
}

// Useful is the time that the workers spent computing: in all, and on the busiest.
func (r *Run) Useful() (total, largest float64) {
	for _, w := range r.Workers {
		total, largest = total+w.Compute, max(largest, w.Compute)
	}
	return total, largest
}

// derive fills in the fields that follow from the rounds and the ranks, which older records lack.
func (r *Run) derive() {
	r.POP = POP{LoadBalance: 1}
	if total, largest := r.Useful(); largest > 0 {
		r.POP.LoadBalance = min(1, total/float64(len(r.Workers))/largest)
		r.POP.Communication = largest / max(largest, r.RoundsSeconds())
		r.POP.Parallel = r.POP.LoadBalance * r.POP.Communication
	}
	if !r.Simulated {
		r.RanksPerHost = r.mostRanksOnAHost()
	}
}
