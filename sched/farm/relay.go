package farm

import (
	"encoding/json"
	"errors"
	"math/bits"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/shm"
	"github.com/gridboost/gridboost/sched/internal/transfer"
)

// RelayedBytes is SharedBytes for what rank 0 builds: it crosses the network once for each host that shares it.
// Every rank must call it, in Open or Apply, with versions that rise. Another rank than 0 calls fill only if
// its source has moved on to a later version, as may happen while a log is replayed.
func (p Place) RelayedBytes(name string, version, size int, fill func(memory []byte) error) ([]byte, error) {
	d := p.driver
	if d == nil {
		return privateBytes(size, fill)
	}
	d.values.release(name)
	held, err := d.relayed(pieceRequest{Name: name, Version: version}, size, fill)
	if err != nil {
		return nil, err
	}
	if d.values.hold(name, held); d.calls.offloaded.Load() > 0 {
		d.wake()
		return held.memory, nil
	}
	// The hosts that wait for this rank come before the rest of its own step.
	for received := true; received; {
		received = d.deferOnce(waitLimit{})
	}
	d.deferUntil(func() bool {
		return len(d.calls.waiting) == 0 || len(d.calls.unconfirmed) < mostUnconfirmed || d.calls.err() != nil
	}, replyWait)
	return held.memory, nil
}

// pieceRequest asks for some bytes of a value, or with a Size of zero for word that the value exists.
type pieceRequest struct {
	Name                  string
	Version, Offset, Size int
}

var errReleased = errors.New("the value is no longer there")

func (d *driver) relayed(r pieceRequest, size int, fill func([]byte) error) (v value, err error) {
	a, receive := d.assignment, fill
	if v.version = r.Version; a.Place.Rank != 0 {
		receive = func(memory []byte) error {
			filled := memory[:0]
			err := d.fetchPieces(r, size, func(piece []byte) { filled = append(filled, piece...) })
			if errors.Is(err, errReleased) {
				clear(filled)
				return fill(memory)
			}
			return err
		}
	}
	switch {
	case d.values.directory != nil:
		// Rank 0 must be the first on its host, or it would wait for a neighbour that waits for it.
		if a.WithRankZero && a.Place.Rank != 0 {
			if _, err := d.replyTo(d.call(0, tagRelay, encode(r))); err != nil {
				return v, err
			}
		}
		v.memory, v.segment, err = d.obtain(r.Name, r.Version, size, receive)
	case a.Place.Rank == 0:
		v.memory, err = privateBytes(size, fill)
	default:
		var receiver transfer.Receiver // It spares ranks in one process the copy.
		receiver.Expect([]int{size})
		if err = d.fetchPieces(r, size, receiver.Add); errors.Is(err, errReleased) {
			receiver.Parts[0], err = privateBytes(size, fill)
		}
		v.memory = receiver.Parts[0]
	}
	return v, err
}

// fetchPieces asks for several pieces ahead, so that a source which is busy can answer many at one look.
func (d *driver) fetchPieces(r pieceRequest, size int, add func(piece []byte)) (err error) {
	const ahead = 4
	var pending []*call
	for r.Offset < size && err == nil || len(pending) > 0 {
		if r.Size = min(transfer.PieceBytes, size-r.Offset); r.Size > 0 && err == nil && len(pending) < ahead {
			pending = append(pending, d.call(d.assignment.Source, tagRelay, encode(r)))
			r.Offset += r.Size
			continue
		}
		piece, failure := d.replyTo(pending[0])
		switch pending = slices.Delete(pending, 0, 1); {
		case failure != nil:
			return failure
		case len(piece) == 0:
			err = errReleased
		case err == nil:
			add(piece)
		}
	}
	return err
}

// piece answers a pieceRequest, if this rank has reached its version. The piece is empty if it has gone beyond.
func (v *values) piece(request []byte) (piece []byte, reached bool, err error) {
	var r pieceRequest
	if err := json.Unmarshal(request, &r); err != nil {
		return nil, true, err
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	held, found := v.byName[r.Name]
	switch {
	case !found || held.version < r.Version:
		return nil, false, nil
	case held.version > r.Version || held.memory == nil:
		return nil, true, nil
	}
	if piece = held.memory[r.Offset:][:r.Size]; held.segment != nil {
		piece = slices.Clone(piece) // The segment may be closed before the piece has left.
	}
	return piece, true, nil
}

// shareData returns the data in memory that the host shares. Only rank 0 has it at first; the others have its sizes.
func (d *driver) shareData(data [][]byte) (shared [][]byte, err error) {
	const alignment = 64
	sizes := sizesOf(data)
	if d.assignment.Place.Rank != 0 {
		if err := json.Unmarshal(data[0], &sizes); err != nil {
			return nil, err
		}
	}
	offsets := make([]int, len(sizes)+1)
	for i, size := range sizes {
		offsets[i+1] = offsets[i] + (size+alignment-1)&^(alignment-1)
	}
	// No rank moves on from this value, so only rank 0 ever fills it.
	memory, err := d.place().RelayedBytes("the data", 0, offsets[len(sizes)], func(memory []byte) error {
		for i, part := range data {
			copy(memory[offsets[i]:], part)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, size := range sizes {
		shared = append(shared, memory[offsets[i]:][:size:size])
	}
	return shared, nil
}

func sizesOf(parts [][]byte) []int {
	sizes := make([]int, len(parts))
	for i, part := range parts {
		sizes[i] = len(part)
	}
	return sizes
}

// assignSources groups the ranks that share memory, and gives each group the rank that relays values to it.
// The groups of a site form a binomial tree, whose root is served by rank 0. Where ranks may be lost, all are.
func assignSources(assignments []assignment, hosts []host.Info, elastic bool) {
	type key struct {
		host, scope string
		alone       int
	}
	type group struct{ first, source, ranks, workers int }
	groups, byRank := map[key]*group{}, make([]*group, len(hosts))
	firsts, ranksOn := map[string][]int{}, map[string]int{}
	for rank, info := range hosts {
		k, site := key{host: info.Name, scope: info.Directory.Scope}, assignments[rank].Site
		if info.Directory == (shm.Address{}) {
			k.alone = rank + 1
		}
		if groups[k] == nil {
			groups[k] = &group{first: rank}
			if n := len(firsts[site]); n > 0 && !elastic {
				groups[k].source = firsts[site][n-1<<(bits.Len(uint(n))-1)]
			}
			firsts[site] = append(firsts[site], rank)
		}
		byRank[rank] = groups[k]
		byRank[rank].ranks++
		byRank[rank].workers += bit(assignments[rank].Place.Works)
		ranksOn[info.Name]++
	}
	for rank, g := range byRank {
		a := &assignments[rank]
		a.Source, a.WithRankZero, a.HasNeighbours = g.source, g.first == 0, ranksOn[hosts[rank].Name] > 1
		if a.Place.Sharers = max(1, g.workers); g.ranks > 1 || elastic {
			a.Directory = hosts[g.first].Directory
		}
	}
}
