package protocol

import "bytes"

// exchange is a master's part in sharing bounds: the best partial results of a round that is under way.
//
// Offers go up to the site's master, and the best of them comes down again as a Bound. Each is the result
// of real items in the same round, so it is never better than the round's own. It only lets workers skip
// what cannot win, and so may be late or lost. Nobody here waits: a master speaks once most of its children
// have, and again whenever its best improves.
type exchange struct {
	best []byte
	// improved says that best has not been passed on yet.
	improved bool
	// received says that a Bound has come down, or on the site's master that one has left.
	received         bool
	expected, offers int
}

func (m *master) countOffer(c *Child) {
	if !c.offered {
		c.offered = true
		m.exchange.offers++
	}
}

// improve reports whether a partial result is better than all before.
func (m *master) improve(result []byte) (bool, error) {
	best, err := Merge(m.state, m.exchange.best, result)
	improved := err == nil && !bytes.Equal(best, m.exchange.best)
	if improved {
		m.exchange.best = best
	}
	return improved, err
}

func (m *master) takeOffer(from int, msg Message) error {
	c := m.byRank[from]
	if c == nil || c.lost || msg.Round != len(m.Log) || m.AboveSites {
		return nil
	}
	m.countOffer(c)
	improved, err := m.improve(msg.Result)
	m.exchange.improved = m.exchange.improved || improved
	return err
}

func (m *master) takeBound(msg Message) error {
	if msg.Round != len(m.Log) {
		return nil
	}
	_, err := m.improve(msg.Result)
	m.sendBound()
	return err
}

// passOn sends the best offer to the parent, or from the site's master to the children, if that is due.
func (m *master) passOn(parent int) {
	x := &m.exchange
	if !x.improved || 4*x.offers < 3*x.expected {
		return
	}
	if x.improved = false; m.SiteMaster || m.rank == 0 {
		m.sendBound()
	} else {
		m.Send(parent, Message{Kind: Offer, Round: len(m.Log), Result: x.best})
	}
}

func (m *master) sendBound() {
	m.exchange.received = true
	for _, c := range m.Children[1:] {
		if len(c.chunks) > 0 {
			m.Send(c.Rank, Message{Kind: Bound, Round: len(m.Log), Result: m.exchange.best})
		}
	}
}

// Offer shares the best result that the Work under way has found so far. It reports whether a Bound may follow.
func (n *Node) Offer(now float64, result []byte) (bool, error) {
	w := n.worker
	if !n.router.sharesBounds() || n.SiteMaster && n.master == nil || n.AboveSites || n.Ranks == 1 {
		return false, nil
	}
	n.Now = now
	n.Send(w.parent, Message{Kind: Offer, Round: w.round, Result: result})
	return true, n.settle()
}

// Bound is the best result of this round that the rank knows of. Complete says that it stands for most of the site.
func (n *Node) Bound() (result []byte, complete bool) {
	if n.master != nil {
		return n.master.exchange.best, n.master.exchange.received
	}
	return n.worker.bound, n.worker.bound != nil
}
