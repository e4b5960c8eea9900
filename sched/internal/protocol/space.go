package protocol

func newSpace(e *Endpoint) router {
	if e.rank != 0 {
		return spaceClient{tree{e}}
	}
	return &space{tree: tree{e}, assigned: map[int][]Message{}, taking: map[int]bool{}}
}

// spaceClient is a worker's side of the shared space. It always has one Take and one Read waiting there.
type spaceClient struct{ tree }

func (c spaceClient) start(round int) {
	c.send(0, Message{Kind: Take})
	c.send(0, Message{Kind: Read, Round: round})
}

func (c spaceClient) receive(from int, m Message) error {
	err := c.deliver(from, m)
	if m.Kind == Assign {
		c.send(0, Message{Kind: Take})
	} else if !c.state.Plan().Done {
		c.send(0, Message{Kind: Read, Round: m.Round + 1})
	}
	return err
}

// space is a shared space of tuples, served by rank 0. Reads and takes that find nothing wait.
//
// Each worker reads each verdict once, in order. So the space drops a verdict when all have read it,
// and holds only as many as the slowest worker is behind.
type space struct {
	tree
	// assigned has each worker's chunks, oldest first, and taking the workers that wait for one.
	assigned map[int][]Message
	taking   map[int]bool
	verdicts []unreadVerdict
	// reading has the workers that wait for the next verdict.
	reading []int
}

type unreadVerdict struct {
	Message
	readersLeft int
}

func (s *space) send(to int, m Message) {
	s.assigned[to] = append(s.assigned[to], m)
	s.serveTake(to)
}

func (s *space) serveTake(rank int) {
	if chunks := s.assigned[rank]; s.taking[rank] && len(chunks) > 0 {
		s.assigned[rank], s.taking[rank] = chunks[1:], false
		s.effects.Send(rank, chunks[0])
	}
}

func (s *space) announce(verdict Message, _ []*Child) {
	for _, rank := range s.reading {
		s.effects.Send(rank, verdict)
	}
	if left := s.Ranks - 1 - len(s.reading); left > 0 {
		s.verdicts = append(s.verdicts, unreadVerdict{verdict, left})
	}
	s.reading = s.reading[:0]
}

func (s *space) serveRead(rank, round int) {
	if len(s.verdicts) == 0 || round > s.verdicts[len(s.verdicts)-1].Round {
		s.reading = append(s.reading, rank)
		return
	}
	verdict := &s.verdicts[round-s.verdicts[0].Round]
	s.effects.Send(rank, verdict.Message)
	if verdict.readersLeft--; verdict.readersLeft == 0 {
		s.verdicts = s.verdicts[1:]
	}
}

func (s *space) receive(from int, m Message) error {
	switch m.Kind {
	case Take:
		s.taking[from] = true
		s.serveTake(from)
	case Read:
		s.serveRead(from, m.Round)
	default:
		return s.deliver(from, m)
	}
	return nil
}
