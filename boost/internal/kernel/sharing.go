package kernel

import "time"

// Exchange offers a searcher's best cut to the other workers, or only polls if offer is false. It returns one side
// of the best cut that is known under this round's weights, if any is.
type Exchange = func(own Cut, offer bool) (bound Tally, known bool)

// sharing is a round's exchange of bounds. Only thread 0 uses it. Invariants:
//   - A shared bound only lowers the limit, to that of a cut which exists. So a cut that wins or ties is still found.
//   - The first offer waits for the most promising features, as the others wait for nothing better than that.
type sharing struct {
	exchange Exchange
	opened   bool  // whether the round has made its first offer
	shared   Tally // the best cut that was offered or heard of; at first the constant one
	// away is all the time that has been spent in exchange.
	away time.Duration
}

var epoch = time.Now()

// clock gives seconds, and stands still during an exchange. Only thread 0 may read it.
func (s *sharing) clock() float64 { return (time.Since(epoch) - s.away).Seconds() }

// poll hears of other workers' bounds, and offers the own best if it is news. Threads other than 0 do nothing.
func (r *round) poll(thread int) {
	if thread == 0 && r.exchange != nil {
		r.share(false)
	}
}

// open makes the round's first offer, whatever has been found.
func (r *round) open() {
	if r.exchange != nil {
		first := !r.opened
		r.opened = true
		r.share(first)
	}
}

func (r *round) share(offer bool) {
	r.mutex.Lock()
	own := r.best
	r.mutex.Unlock()
	if r.opened && r.Compare(own.Below, r.shared) < 0 {
		offer, r.shared = true, own.Below
	}
	since := time.Since(epoch)
	bound, known := r.exchange(own, offer)
	if r.away += time.Since(epoch) - since; known && r.Compare(bound, r.shared) < 0 {
		r.shared = bound
		r.mutex.Lock()
		r.lowerLimit(bound)
		r.mutex.Unlock()
	}
}

func (r *round) beaten() bool { return r.Compare(r.shared, r.best.Below) < 0 }

// ShareBounds makes Search and Prepare call exchange after every small step, on the goroutine that called them.
// Search may then miss cuts that are strictly worse than a bound which exchange has returned.
func (s *Searcher) ShareBounds(exchange Exchange) { s.round.exchange = exchange }

// Beaten reports whether the round's best cut is strictly worse than a shared bound. It and its ties then mean nothing.
func (s *Searcher) Beaten() bool { return s.round.beaten() }

// ShareBounds is as in Searcher, but the cuts that it offers lack their sets.
func (s *SetSearcher) ShareBounds(exchange Exchange) { s.round.exchange = exchange }

// Beaten is as in Searcher.
func (s *SetSearcher) Beaten() bool { return s.round.beaten() }
