package protocol

import "math/bits"

// scheduler is what sets one topology's masters apart in how they hand out items and move them.
type scheduler interface {
	// splits reports whether this round's items are split by measured speed, and not dealt on request.
	splits() bool
	// limits returns the least size of a child's next chunk, and how many it may have if the policy allows depth.
	limits(c *Child, depth int) (least, most int)
	// kindFor is the kind of the chunks that a child is dealt.
	kindFor(c *Child) chunkKind
	// review comes between two rounds on kept items, and may let children idle. It reports whether the
	// balancer is to decide on moves now.
	review() (decides bool)
	// balances reports whether moves may involve a child.
	balances(c *Child) bool
}

// byPolicy leaves everything to the policy, as the papers' masters do.
type byPolicy struct{ *master }

func (byPolicy) splits() bool                                 { return false }
func (byPolicy) limits(_ *Child, depth int) (least, most int) { return 1, depth }
func (byPolicy) kindFor(*Child) chunkKind                     { return dealt }
func (byPolicy) review() bool                                 { return true }
func (byPolicy) balances(*Child) bool                         { return true }

// tuned is the single master of the auto topology, which defers results and lets costly workers idle.
type tuned struct{ byPolicy }

const (
	// A move holds up all workers while its items are prepared. So nested masters all decide in the same
	// rounds, this far apart. A single master does so too if a decision would take much of a shortRound.
	decisionInterval = 8
	shortRound       = 1e-3
)

func (t tuned) kindFor(c *Child) chunkKind {
	// A worker that may be lost sends each result at once, unless its items would be dealt again anyway.
	if t.autoPolicy() && (c.workers > 1 || t.plan.Keep || !t.PointToPoint) {
		return deferred
	}
	return dealt
}

func (t tuned) review() bool { return t.reviewOnSchedule() || t.Now-t.dealtAt > shortRound }

func (t tuned) reviewOnSchedule() (decides bool) {
	if decides = t.keptRounds%decisionInterval == 0; decides || t.inPowerOfTwoRound() {
		t.idleCostly()
	}
	return decides
}

func (t tuned) inPowerOfTwoRound() bool { return bits.OnesCount(uint(t.keptRounds)) == 1 }

// nested is a master of the auto topology where there are sub-masters.
type nested struct{ tuned }

func (n nested) splits() bool { return n.plan.Keep }

func (n nested) limits(c *Child, depth int) (least, most int) {
	// A sub-master asks while its own workers still have chunks, which hides all but a slow link.
	if c.workers > 1 && !n.AboveSites {
		depth = 1
	}
	return max(1, n.plan.Grain) * c.workers, depth
}

func (n nested) review() bool {
	// These shares of a round are tolerated. Small imbalances are corrected ever more seldom, and only a large one
	// at once, as this master's own workers may not be the last.
	const smallImbalance, largeImbalance = 0.1, 0.5
	if n.inPowerOfTwoRound() {
		n.balancer.Tolerate(smallImbalance)
	} else {
		n.balancer.Tolerate(largeImbalance)
	}
	return n.reviewOnSchedule()
}

// balances leaves out a child that was dealt nothing, as it is beyond the useful number.
func (nested) balances(c *Child) bool { return len(c.held) > 0 }
