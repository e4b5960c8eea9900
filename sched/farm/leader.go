package farm

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/host"
)

// pieceBytes keeps a long transfer from looking like silence.
const pieceBytes = 4 << 20

// leader is the role of rank 0.
type leader struct {
	*driver
	hosts   []host.Info
	awaited map[int]bool // the ranks that owe an introduction, or at the end a farewell
	header  *header
	result  Record
}

// rankError is an error that names its rank already.
type rankError struct {
	rank  int
	host  string
	cause error
}

func (e rankError) Error() string { return fmt.Sprintf("rank %d on %s: %v", e.rank, e.host, e.cause) }
func (e rankError) Unwrap() error { return e.cause }

func (d *driver) lead() (*Record, error) {
	l := &leader{driver: d, hosts: make([]host.Info, d.comm.Size()), awaited: map[int]bool{}}
	d.role, l.hosts[0] = l, host.Probe()
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.watch.add(rank, d.now())
		l.awaited[rank] = true
	}
	err := l.run()
	status := exitDone
	if err != nil {
		status = exitFailed
	}
	// A broadcast could be stuck behind the data, or at a rank that has stalled.
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.send(rank, tagExit, []byte{status})
	}
	if err != nil {
		return nil, err
	}
	return &l.result, nil
}

func (l *leader) run() error {
	allIn := func() bool { return len(l.awaited) == 0 }
	if err := l.until(allIn); err != nil {
		return err
	}
	for rank := range l.watch.peers {
		l.awaited[rank] = true
	}
	l.header = place(l.config, l.hosts)
	if err := checkSites(l.config.Sites, l.header.Places); err != nil {
		return err
	}
	var data [][]byte
	if err := l.await(func() (err error) { data, err = l.app.Load(l.header.Places); return err }); err != nil {
		return err
	}
	l.distribute(data)
	if err := l.open(l.header, data); err != nil {
		return l.blame(err)
	}
	l.result.Began, l.result.Setup = l.start, l.meter.began
	if err := l.rounds(); err != nil {
		return l.blame(err)
	}
	l.result.Master, l.result.Worthwhile = l.record(l.header), l.node.Advice()
	l.result.Message = l.meter.messageCost()
	if l.header.Places[0].Works || l.result.Master.Compute > 0 {
		l.result.Workers = append(l.result.Workers, l.result.Master)
	}
	err := l.until(allIn)
	slices.SortFunc(l.result.Workers, func(a, b Worker) int { return a.Rank - b.Rank })
	return err
}

// blame names this rank in an error that arose here, if there are others.
func (l *leader) blame(err error) error {
	if errors.As(err, new(rankError)) || l.comm.Size() == 1 || l.ctx.Err() != nil {
		return err
	}
	return rankError{0, l.hosts[0].Name, err}
}

func (l *leader) distribute(data [][]byte) {
	if l.comm.Size() == 1 {
		return
	}
	for _, part := range data {
		l.header.Sizes = append(l.header.Sizes, len(part))
	}
	l.broadcast(tagHeader, encode(*l.header))
	for _, part := range data {
		for piece := range slices.Chunk(part, pieceBytes) {
			l.fault = errors.Join(l.fault, l.comm.Bcast(piece))
		}
	}
}

func (l *leader) control(m comm.Message) error {
	switch m.Tag {
	case tagIntro:
		delete(l.awaited, m.From)
		return json.Unmarshal(m.Data, &l.hosts[m.From])
	case tagFailure:
		return rankError{m.From, l.hosts[m.From].Name, errors.New(string(m.Data))}
	case tagFarewell:
		delete(l.awaited, m.From)
		l.result.Workers = append(l.result.Workers, Worker{})
		return json.Unmarshal(m.Data, &l.result.Workers[len(l.result.Workers)-1])
	}
	return nil
}

func (l *leader) silent(rank int) error {
	return rankError{rank, l.hosts[rank].Name, fmt.Errorf("%w for %g s", ErrSilent, l.watch.timeout)}
}

func (l *leader) applied(_ []byte, seconds float64) {
	l.result.Rounds = append(l.result.Rounds, seconds)
	l.node.SetMessageCost(l.meter.messageCost())
	if l.app.Progress != nil {
		l.app.Progress(seconds)
	}
}
