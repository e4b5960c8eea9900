//go:build cgo

package mpi

// relayFanOut is how many ranks get a broadcast from one. In a job of up to one more, all get it from rank 0.
const relayFanOut = 8

// children is the range of ranks directly below this one in the broadcast tree.
func (w *World) children() (first, end int) {
	first = w.rank*relayFanOut + 1
	return first, min(first+relayFanOut, w.size)
}

func (w *World) relay(p packet) error {
	for child, end := w.children(); child < end; child++ {
		if err := w.post(child, p); err != nil {
			return err
		}
	}
	return nil
}

// continueRelay passes on what has been added to a broadcast that is still arriving.
func (w *World) continueRelay() error {
	for child, end := w.children(); child < end; child++ {
		if err := w.release(&w.peer(child).outbox); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) endBroadcasts() error {
	w.broadcastsEnded = true
	return w.relay(packet{tag: lastBroadcastTag})
}
