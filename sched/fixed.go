package sched

import (
	"cmp"
	"math"

	"github.com/gridboost/gridboost/sched/internal/measure"
)

// static gives every worker one equal range, and the remainder to the first that asks.
type static struct {
	served []bool
	share  int
	extra  int
}

func (s *static) begin(d *Dealer) {
	clear(s.served)
	s.share, s.extra = d.total/len(d.workers), d.total%len(d.workers)
	if s.share == 0 { // more workers than items
		s.share, s.extra = 1, 0
	}
}

func (s *static) size(_ *Dealer, w Worker) int {
	served := measure.Entry(&s.served, w.ID)
	if *served {
		return 0
	}
	size := s.share + s.extra
	*served, s.extra = true, 0
	return size
}

// chunksEach is the default number of fixed chunks for a worker.
const chunksEach = 16

// fixed deals chunks of one size on demand.
type fixed struct{ items int }

func (f *fixed) begin(d *Dealer) {
	if f.items = d.config.Chunk; f.items == 0 {
		f.items = ceilDiv(d.total, chunksEach*d.slots)
	}
}

func (f *fixed) size(d *Dealer, w Worker) int { return f.items * d.slotsOf(w) }

// single is self-scheduling: the least that may be dealt.
type single struct{}

func (single) begin(*Dealer) {}

func (single) size(d *Dealer, _ Worker) int { return d.atLeast(1) }

// optimalFixed deals chunks of the size that balances the cost of requests against that of uneven finishing times.
type optimalFixed struct{ fixed }

func (f *optimalFixed) begin(d *Dealer) {
	workers, cost := float64(len(d.workers)), cmp.Or(d.config.RequestCost, 1)/d.config.spread()
	// One worker makes this infinite, and gets everything.
	f.items = d.atLeast(math.Pow(math.Sqrt2*float64(d.total)*cost/(workers*math.Sqrt(math.Log(workers))), 2.0/3))
}
