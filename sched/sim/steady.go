package sim

import (
	"slices"

	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/balance"
)

// steadyRounds is more rounds than auto needs to estimate a speed, or the master to retire workers.
const steadyRounds = 6

// steadyState detects when a job without noise has settled, so that its other rounds can be extrapolated.
type steadyState struct {
	enabled    bool
	rebalances bool // The policy may act on an imbalance many rounds later.
	static     bool // Nothing moves, and rounds differ only because the ranks are not in step.
	lastChange int
	rounds     int // So many rounds in a row took as long as the one before.

	tasks, seconds, longest float64 // These describe the current round.
}

func newSteadyState(s Scenario) steadyState {
	nested := s.Topology == farm.Tree || s.Topology == farm.Auto
	learns := balance.New(s.Sched).Rebalances() && !s.Sched.Itemized() || nested
	kept := s.Workload.Kind != Queries
	if kept && s.Topology == farm.Elect {
		return steadyState{enabled: true, static: true, lastChange: s.lastChange() + 1}
	}
	return steadyState{enabled: true, rebalances: learns && kept, lastChange: s.lastChange()}
}

func (s *steadyState) reached() bool { return s.rounds >= steadyRounds }

func (s *steadyState) changesIn(round int) { s.lastChange = max(s.lastChange, round) }

// count records a task. It leaves one item out of the longest, as an item cannot be divided.
func (s *steadyState) count(seconds float64, items int) {
	s.tasks, s.seconds, s.longest = s.tasks+1, s.seconds+seconds, max(s.longest, seconds*(1-1/float64(items)))
}

func (s *steadyState) endRound(rounds []float64) {
	const equal, balanced = 1.005, 1.01
	pair, pending := rounds[max(0, len(rounds)-2):], s.rebalances && s.longest > balanced*s.seconds/s.tasks
	if s.rounds++; pending || len(rounds) <= s.lastChange || !s.static && slices.Max(pair) > equal*slices.Min(pair) {
		s.rounds = 0
	}
	s.tasks, s.seconds, s.longest = 0, 0, 0
}
