package search

import (
	"fmt"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/farm"
)

// checkVirtual refuses virtual ranks that together outgrow the one machine on which they all live.
// Smaller budgets would fit, but the ranks would then recompute features that real ones keep, and mislead.
func (d Demand) checkVirtual(options kernel.Options, places []farm.Place) error {
	if len(places) < 2 || !places[0].Virtual() {
		return nil
	}
	private := d
	private.Data, private.Shared = 0, 0 // The ranks share the data, as they do the program.
	fixed, prepared := programBytes+d.Shared+d.Data+d.Data/8, int64(0)
	for _, place := range places {
		plan := d.at(options, place)
		fixed += private.at(options, place).Fixed - programBytes
		prepared += min(plan.Prepared*3/2, plan.ForFeatures()) // The kernel may choose finer bins.
	}
	if free := host.Probe().Memory; free > 0 && fixed+prepared > free {
		return farm.InputError{Err: fmt.Errorf("%d virtual workers need %v, and %v more for prepared features, "+
			"but this machine has %v free: use fewer of them, a smaller window or less data",
			places[0].Workers, host.Bytes(fixed), host.Bytes(prepared), host.Bytes(free))}
	}
	return nil
}
