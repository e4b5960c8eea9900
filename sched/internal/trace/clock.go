package trace

// Offset bounds how far rank 0's clock is ahead of another rank's, from round trips at about one time.
// Rank 0 reads its clock after a request has left and before the reply arrives, so the bounds hold however
// long either is delayed.
type Offset struct {
	Trips int
	// At is when the first trip began, on the rank's own clock.
	At, Low, High float64
}

// Add takes a round trip, in which rank 0 read its clock as remote.
func (o *Offset) Add(sent, remote, received float64) {
	if o.Trips++; o.Trips == 1 {
		o.At, o.Low, o.High = sent, remote-received, remote-sent
	}
	o.Low, o.High = max(o.Low, remote-received), min(o.High, remote-sent)
}

// alignment turns a rank's times into rank 0's. The clocks differ by offset at the time at, and drift apart
// by so many seconds in a second.
type alignment struct{ at, offset, drift, uncertainty float64 }

// align takes the offsets before and after the rounds, and the one that the hosts' times of day suggest.
// That one is exact within a host, so it stands unless the round trips refute it.
func align(before, after Offset, suggested float64) alignment {
	a := alignment{at: after.At, offset: suggested}
	if after.Trips == 0 {
		return a
	}
	if suggested < after.Low || suggested > after.High {
		a.offset = (after.Low + after.High) / 2
	}
	a.uncertainty = max(after.High-a.offset, a.offset-after.Low)
	if before.Trips > 0 && before.At < after.At {
		// This is the least drift that explains the earlier trips.
		a.drift = (a.offset - max(before.Low, min(a.offset, before.High))) / (after.At - before.At)
	}
	return a
}

// apply works in nanoseconds.
func (a alignment) apply(own int64) int64 {
	return own + nanoseconds(a.offset) + int64(a.drift*float64(own-nanoseconds(a.at)))
}
