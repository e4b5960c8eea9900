package sched

// static gives every worker one equal range, and the remainder to the first who asks.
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
	served := entry(&s.served, w.ID)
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
		f.items = ceilDiv(d.total, chunksEach*len(d.workers))
	}
}

func (f *fixed) size(*Dealer, Worker) int { return f.items }
