// Package aliases compiles only while the public aliases of internal types keep what they were released with.
// It serves check-api, because apidiff does not look into such types.
package aliases

import (
	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/sched/farm"
)

var (
	plan  farm.Plan
	tally boost.Tally
	codes boost.CodeSet

	_ = []*bool{&plan.Done, &plan.Same, &plan.Keep}
	_ = []*int{&plan.Items, &plan.RoundsLeft}
	_ = []*int64{&tally.Pos, &tally.Neg}

	_ func(*boost.Tally, int32)                  = (*boost.Tally).Add
	_ func(boost.Tally, boost.Tally) boost.Tally = boost.Tally.Plus
	_ func(boost.Tally, boost.Tally) boost.Tally = boost.Tally.Minus
	_ func(*boost.CodeSet, uint8) bool           = (*boost.CodeSet).Has
	_ [8]uint32                                  = codes

	// A map's keys must be comparable, and its constant keys must differ.
	_ map[farm.Plan]map[boost.Tally]bool
	_ = map[bool]farm.Topology{
		false: "",
		farm.Master == "master" && farm.Tree == "tree" && farm.Elect == "elect" && farm.Space == "space": "",
	}
)
