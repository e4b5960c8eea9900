package kernel

// recodeEvery is the number of rounds between two chances to code again. All ranks get the same
// chances, so they pay in the same round and do not hold each other up in turn.
const recodeEvery = 16

// staleness tells when the bins should be drawn again. Weight moves to the hard examples, whose
// values crowd into a few bins, and a heavy bin gives a weak bound.
type staleness struct {
	rounds    int
	survivors int // since the last coding
	recodings int
}

// due is called once a round. Coding a feature costs about as much as searching it, so it waits
// until the survivors have cost half as much, and four times as long each time, as the gain shrinks.
func (s *staleness) due(features int) bool {
	if s.rounds++; s.rounds%recodeEvery != 0 || 2*s.survivors < features<<(2*s.recodings) {
		return false
	}
	s.survivors = 0
	s.recodings++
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
