package kernel

import (
	"math"
	"slices"
)

// firstRecoding is the first round in which the tiles may be coded again. Each later chance is four times as late,
// as the gain shrinks. All ranks recode in the same few rounds, so they do not hold each other up in turn.
const firstRecoding = 32

// recodeSchedule tells when to choose the bins' edges again. Weight moves to the hard examples, whose values crowd
// into a few bins, and a heavy bin gives a weak bound.
type recodeSchedule struct {
	rounds, chances int
	// survivors is the time for searching them since the last coding, counted in codings of a feature.
	survivors float64
}

// due is called once a round. Coding does not pay where few survive.
//
// A worker among many has only a noisy sample of the survivors, and waits anyway if another one recodes.
// So it recodes unless its count is three standard deviations too low, as a feature tends to survive twice or so.
func (s *recodeSchedule) due(features int, amongMany bool) bool {
	if s.rounds++; s.rounds < firstRecoding<<(2*s.chances) {
		return false
	}
	s.chances++
	enough := float64(features*s.chances*s.chances) / 4
	if amongMany {
		enough -= 3 * math.Sqrt(2*enough)
	}
	if s.survivors < enough {
		return false
	}
	s.survivors = 0
	return true
}

// recode codes all tiles again, with bins that suit the present weights. That is a free chance to change their number.
func (s *Searcher) recode() {
	st := s.store
	if s.opts.Method == Auto && s.resolution.finerPays() && st.form < s.finestFor(len(st.asked)) {
		s.changeForm(st.form + 1)
		return
	}
	s.resolution.restart()
	if blocks := slices.DeleteFunc(slices.Clone(st.blocks), func(b *block) bool { return b == nil }); len(blocks) > 0 {
		s.fill(st, blocks)
	}
}
