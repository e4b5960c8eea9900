package protocol

const (
	anyRound = -1
	everyone = -1
)

// template describes tuples by whom they are for and by their round.
type template struct{ reader, round int }

type waiter struct {
	rank  int
	takes bool
}

// space is a shared space of tuples, served by rank 0. Reads and takes that find nothing wait.
type space struct {
	reply   func(to int, m Message)
	tuples  map[int][]Message // by reader, in order of writing
	waiters map[template][]waiter
}

func newSpace(reply func(to int, m Message)) *space {
	return &space{reply: reply, tuples: map[int][]Message{}, waiters: map[template][]waiter{}}
}

func (s *space) write(reader int, m Message) {
	for _, t := range [...]template{{reader, m.Round}, {reader, anyRound}} {
		for len(s.waiters[t]) > 0 {
			w := s.waiters[t][0]
			if s.waiters[t] = s.waiters[t][1:]; len(s.waiters[t]) == 0 {
				delete(s.waiters, t)
			}
			if s.reply(w.rank, m); w.takes {
				return
			}
		}
	}
	s.tuples[reader] = append(s.tuples[reader], m)
}

// ask reads or takes the oldest tuple that matches the template.
func (s *space) ask(w waiter, t template) {
	tuples := s.tuples[t.reader]
	for i, candidate := range tuples {
		if t.round == anyRound || t.round == candidate.Round {
			if s.reply(w.rank, candidate); w.takes {
				s.tuples[t.reader] = append(tuples[:i], tuples[i+1:]...)
			}
			return
		}
	}
	s.waiters[t] = append(s.waiters[t], w)
}
