package protocol

// Endpoint is what the state machines of one rank share: the time, the job, and the way to the other ranks.
type Endpoint struct {
	// Now is the time of the event that is being handled.
	Now float64
	Position

	rank    int
	state   State
	effects Effects
	router  router
	deliver func(from int, m Message) error
	// local holds the messages from one machine of this rank to another.
	local []Message
}

// NewEndpoint returns an endpoint whose incoming messages go to deliver.
func NewEndpoint(p Position, state State, effects Effects, deliver func(int, Message) error) *Endpoint {
	e := &Endpoint{Position: p, rank: p.Rank, state: state, effects: effects, deliver: deliver}
	e.router = topologies[p.Topology].router(e)
	return e
}

// Begin comes before the rank's first round, which counts from 0.
func (e *Endpoint) Begin(round int) {
	if !e.state.Plan().Done {
		e.router.start(round)
	}
}

// Send sends a message to any rank, this one included.
func (e *Endpoint) Send(to int, m Message) {
	if to == e.rank {
		e.local = append(e.local, m)
	} else {
		e.router.send(to, m)
	}
}

// Route takes a message from any rank.
func (e *Endpoint) Route(from int, m Message) error { return e.router.receive(from, m) }

// Settle runs the machines of this rank until none has anything to say to another. Between
// messages it calls advance, which ends a round if that is due, and reports whether it did.
func (e *Endpoint) Settle(advance func() (bool, error)) (err error) {
	for advanced := true; advanced && err == nil; {
		if len(e.local) == 0 {
			advanced, err = advance()
			continue
		}
		m := e.local[0]
		e.local = append(e.local[:0], e.local[1:]...)
		err = e.Route(e.rank, m)
	}
	return err
}

// Apply ends a round on this rank.
func (e *Endpoint) Apply(result []byte) error {
	if err := e.state.Apply(result); err != nil {
		return err
	}
	e.effects.Applied(result)
	return nil
}

func (e *Endpoint) applyAll(results [][]byte) (err error) {
	for i := 0; i < len(results) && err == nil; i++ {
		err = e.Apply(results[i])
	}
	return err
}
