package kernel

import "slices"

// firstRecoding is the first round in which the tiles may be coded again. Each later chance is four times as late,
// as the gain shrinks. All ranks recode in the same few rounds, so they do not hold each other up in turn.
const firstRecoding = 32

// recodeSchedule tells when to choose the bins' edges again. Weight moves to the hard examples, whose values crowd
// into a few bins, and a heavy bin gives a weak bound.
type recodeSchedule struct {
	rounds, chances int
	survivors       int // since the last coding
}

// due is called once a round. Coding a feature costs about as much as searching it, so it does
// not pay where few survive.
func (s *recodeSchedule) due(features int) bool {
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
	s.fill(slices.DeleteFunc(slices.Clone(s.store.blocks), func(b *block) bool { return b == nil }))
}
