package sched

import (
	"cmp"
	"maps"
	"slices"
)

// Config chooses a policy.
type Config struct {
	// Policy is one of Policies(); empty means auto.
	Policy string
	// Chunk is the size of a chunk for the policies with fixed chunks, and the least size for
	// the others. Zero lets the policy choose.
	Chunk int
	// Spread is the standard deviation of an item's time over its mean, for fsc and fac; zero means 1.
	Spread float64
	// RequestCost is the time of a request over the mean time of an item, for fsc; zero means 1.
	RequestCost float64
	// Processes says that each span is the work of a process of its own, which is costly to start
	// and takes one thread. A worker runs as many at a time as its Weight.
	Processes bool
}

// Itemized reports whether the policy needs a [Timing] to hold the time of every span.
func (c Config) Itemized() bool { return policies[c.Policy].itemized }

func (c Config) spread() float64 { return cmp.Or(c.Spread, 1) }

// rule is what sets one policy apart from the others.
type rule interface {
	// begin is called when d has new work or new workers.
	begin(d *Dealer)
	// size is the number of items for a worker that asks; zero gives it nothing.
	size(d *Dealer, w Worker) int
}

// observer is a rule that learns from dealt chunks.
type observer interface{ observe(Timing) }

// policy is a rule with what else the master must know about it.
type policy struct {
	rule     rule
	ahead    bool // whether workers get their next chunk before they finish this one
	itemized bool // whether each span is timed
}

// newPolicies returns each policy in its first state.
func newPolicies() map[string]policy {
	return map[string]policy{
		"auto":       {rule: new(auto), ahead: true},
		"static":     {rule: new(static)},
		"adaptive":   {rule: new(fixed)},
		"ss":         {rule: single{}},
		"fsc":        {rule: new(optimalFixed)},
		"gss":        {rule: guided{}},
		"tss":        {rule: new(trapezoid)},
		"fac":        {rule: new(factoring)},
		"fac2":       {rule: &factoring{halves: true}},
		"wf":         {rule: new(weighted)},
		"awf":        {rule: &awf{byStep: true}},
		"awf-b":      {rule: new(awf)},
		"awf-c":      {rule: &awf{eachRequest: true}},
		"awf-d":      {rule: &awf{elapsed: true}},
		"awf-e":      {rule: &awf{eachRequest: true, elapsed: true}},
		"af":         {rule: new(af)},
		"hff":        {rule: new(hff), itemized: true},
		"hff-factor": {rule: &hff{factor: true}, itemized: true},
	}
}

// policies is for looking up properties. Its rules never run.
var policies = newPolicies()

// Policies lists the names of the policies, which docs/scheduling.md describes:
//
//   - auto tunes its chunks by itself, and suits most jobs;
//   - static gives each worker one share;
//   - ss, adaptive and fsc deal chunks of one size;
//   - gss, tss, fac, fac2 and wf deal ever smaller chunks;
//   - awf, awf-b, awf-c, awf-d, awf-e and af also follow the workers' measured speeds;
//   - hff and hff-factor deal first the items that took longest before.
func Policies() []string { return slices.Sorted(maps.Keys(policies)) }
