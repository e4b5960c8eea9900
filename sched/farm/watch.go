package farm

import (
	"maps"
	"slices"
)

// watch tells when a peer is due a sign of life, and when it has given none for too long.
// Signs come from the loop that passes messages, so a rank that computes slowly still gives them.
type watch struct {
	timeout float64
	peers   map[int]*contact
	checked float64
}

type contact struct {
	heard, told float64
	// silent peers still get signs of life, or one that is only cut off for a while would leave.
	silent bool
}

// checksPerTimeout is how often within the timeout the watch wants to be checked.
const checksPerTimeout = 16

func (w *watch) add(rank int, now float64) { w.peers[rank] = &contact{heard: now, told: now} }

func (w *watch) heard(rank int, now float64) {
	if p := w.peers[rank]; p != nil {
		p.heard, p.silent = now, false
	}
}

func (w *watch) told(rank int, now float64) {
	if p := w.peers[rank]; p != nil {
		p.told = now
	}
}

// excuse starts every peer's time afresh, as this rank has not been listening.
func (w *watch) excuse(now float64) {
	for _, p := range w.peers {
		p.heard = max(p.heard, now)
	}
}

func (w *watch) due() float64 { return w.checked + min(w.timeout/checksPerTimeout, 0.5) }

// check returns the peers to send a sign of life to, and those that have just fallen silent.
func (w *watch) check(now float64) (neglected, silent []int) {
	if now < w.due() {
		return nil, nil
	}
	// After a gap this rank was itself suspended, likely with the whole job, and cannot judge.
	if now-w.checked > w.timeout/2 {
		w.excuse(now)
	}
	w.checked = now
	for _, rank := range slices.Sorted(maps.Keys(w.peers)) {
		p := w.peers[rank]
		switch {
		case now-p.heard > w.timeout && !p.silent:
			silent, p.silent = append(silent, rank), true
		case now-p.told > w.timeout/4:
			neglected = append(neglected, rank)
		}
	}
	return neglected, silent
}
