package kernel

// firstRecoding is the first round in which to code again. Each later one is four times as late, as
// the gain shrinks. All ranks get the same few chances, so they do not hold each other up in turn.
const firstRecoding = 32

// staleness tells when the bins should be drawn again. Weight moves to the hard examples, whose
// values crowd into a few bins, and a heavy bin gives a weak bound.
type staleness struct {
	rounds, chances int
	survivors       int // since the last coding
}

// due is called once a round. Coding a feature costs about as much as searching it, so it does
// not pay where few survive.
func (s *staleness) due(features int) bool {
	if s.rounds++; s.rounds < firstRecoding<<(2*s.chances) {
		return false
	}
	if s.chances++; 4*s.survivors < features*s.chances*s.chances {
		return false
	}
	s.survivors = 0
	return true
}

// recode codes all tiles again, in place, with bins that suit the present weights.
func (s *Searcher) recode() {
	drawn := drawExamples(s.round.weights, s.round.Total)
	s.crew.each(len(s.store.blocks), func(t *thread, i int) bool {
		if b := s.store.blocks[i]; b != nil {
			t.codeBlock(b, drawn)
		}
		return true
	})
}
