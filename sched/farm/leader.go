package farm

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
)

// pieceBytes keeps a long transfer from looking like silence.
const pieceBytes = 4 << 20

// leader is the role of rank 0.
type leader struct {
	*driver
	pool
	hosts   []host.Info
	awaited map[int]bool // the ranks that owe an introduction, or at the end a farewell
	header  *header
	data    [][]byte // set once the ranks have been sent it
	keeper  *keeper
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
	l := &leader{
		driver: d, hosts: make([]host.Info, d.comm.Size()), awaited: map[int]bool{},
		pool:   pool{lost: map[int]bool{}, parted: map[int]bool{}, welcomed: d.comm.Size()},
		keeper: &keeper{Checkpoints: d.config.Checkpoints, warn: func(text string) { d.config.Warn(WarnCheckpoint, text) }},
	}
	d.role, l.hosts[0] = l, host.Probe()
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.watch.add(rank, d.now())
		l.awaited[rank] = true
	}
	err := l.keeper.finish(l.run())
	end := ending{Failed: err != nil, Lost: l.casualties()}
	// A broadcast could be stuck behind the data, or at a rank that has stalled.
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.send(rank, tagExit, encode(end))
	}
	if d.abandon(end.Lost); err != nil {
		return nil, err
	}
	for _, c := range end.Lost {
		l.result.Lost = append(l.result.Lost, c.Rank)
	}
	return &l.result, nil
}

func (l *leader) run() error {
	allIn := func() bool { return len(l.awaited) == 0 }
	if err := l.until(allIn); err != nil {
		return err
	}
	for rank := range l.watch.peers {
		if !l.lost[rank] {
			l.awaited[rank] = true
		}
	}
	l.header = place(l.config, l.hosts)
	if err := checkSites(l.config.Sites, l.header.Places); err != nil {
		return err
	}
	data, err := l.load()
	if err != nil {
		return err
	}
	l.distribute(data)
	if err := l.open(l.header, data, l.keeper.current.log); err != nil {
		return l.blame(err)
	}
	if l.result.Began, l.result.Setup, l.result.Resumed = l.start, l.meter.began, len(l.replayed); len(l.replayed) > 0 {
		l.config.notice(fmt.Sprintf("resuming after round %d, from %s", len(l.replayed), l.keeper.Path))
	}
	if l.stream != nil {
		l.keeper.snapshot = l.stream.snapshot
	}
	l.node.SetPool(l.config.Workers)
	if err := l.rounds(); err != nil {
		return l.blame(err)
	}
	l.result.Master, l.result.Worthwhile, l.result.Message = l.record(l.header), l.node.Advice(), l.meter.messageCost()
	err = l.untilRegardless(allIn)
	if l.header.Places[0].Works || l.result.Master.Compute > 0 || len(l.result.Workers) == 0 {
		l.result.Workers = append(l.result.Workers, l.result.Master)
	}
	slices.SortFunc(l.result.Workers, func(a, b Worker) int { return a.Rank - b.Rank })
	return err
}

// load gets the job's data, and its checkpoint.
func (l *leader) load() ([][]byte, error) {
	var data [][]byte
	places, resumed := slices.Clone(l.header.Places), *l.keeper // the work may outlast an interruption
	err := l.await(func() (err error) {
		if data, err = l.app.Load(places); err != nil {
			return err
		}
		if err = resumed.resume(l.identity(data)); err != nil {
			return InputError{err}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.keeper = &resumed
	return data, nil
}

func (l *leader) identity(data [][]byte) map[string]string {
	if l.app.Identity != nil {
		return l.app.Identity()
	}
	if !l.config.Checkpoints.possible() {
		return nil
	}
	hash := sha256.New()
	for _, part := range data {
		fmt.Fprintln(hash, len(part))
		hash.Write(part)
	}
	return map[string]string{"the data": fmt.Sprintf("%x", hash.Sum(nil))}
}

// running reports whether the state machines have started and not finished.
func (l *leader) running() bool { return l.started && !l.node.Done() }

// done reports whether the last result is in.
func (l *leader) done() bool { return l.started && l.node.Done() }

// blame names this rank in an error that arose here, if there are others.
func (l *leader) blame(err error) error {
	if errors.As(err, new(rankError)) || errors.Is(err, ErrInterrupted) || l.comm.Size() == 1 || l.ctx.Err() != nil {
		return err
	}
	return rankError{0, l.hosts[0].Name, err}
}

// parcel is the header and the pieces that a rank needs: the data, and as its last part the results so far.
func (l *leader) parcel() (head []byte, pieces [][]byte) {
	h := *l.header
	for _, part := range append(slices.Clip(l.data), appendLog(nil, l.keeper.current.log)) {
		h.Sizes, pieces = append(h.Sizes, len(part)), slices.AppendSeq(pieces, slices.Chunk(part, pieceBytes))
	}
	return encode(h), pieces
}

func (l *leader) distribute(data [][]byte) {
	l.data = append([][]byte{}, data...)
	if l.config.Elastic() { // a broadcast would be lost with any rank that relays it
		for rank := 1; rank < len(l.hosts); rank++ {
			if l.hosts[rank].Name != "" {
				l.supply(rank)
			}
		}
		return
	}
	head, pieces := l.parcel()
	l.broadcast(tagHeader, head)
	for _, piece := range pieces {
		l.fault = errors.Join(l.fault, l.comm.Bcast(piece))
	}
}

func (l *leader) supply(rank int) {
	head, pieces := l.parcel()
	l.send(rank, tagHeader, head)
	for _, piece := range pieces {
		l.send(rank, tagPiece, piece)
	}
}

func (l *leader) control(m comm.Message) error {
	switch m.Tag {
	case tagIntro:
		return l.introduce(m)
	case tagFailure, tagBadInput, tagInterrupt:
		if l.done() { // the results are in, and only its record is missing
			delete(l.awaited, m.From)
			return nil
		}
		if m.Tag == tagInterrupt {
			return interruption(m.Data)
		}
		cause := errors.New(string(m.Data))
		if m.Tag == tagBadInput {
			cause = InputError{cause}
		}
		return rankError{m.From, l.hosts[m.From].Name, cause}
	case tagParting:
		l.parted[m.From] = true
		delete(l.watch.peers, m.From)
		return l.lose(m.From, "was "+string(m.Data))
	case tagFarewell:
		delete(l.awaited, m.From)
		l.result.Workers = append(l.result.Workers, Worker{})
		return json.Unmarshal(m.Data, &l.result.Workers[len(l.result.Workers)-1])
	}
	return nil
}

// interruption is another rank's ErrInterrupted.
type interruption string

func (i interruption) Error() string { return string(i) }
func (interruption) Unwrap() error   { return ErrInterrupted }

func (l *leader) applied(result []byte, seconds float64) {
	l.result.Rounds = append(l.result.Rounds, seconds)
	l.node.SetMessageCost(l.meter.messageCost())
	l.keeper.add(result)
	if l.app.Progress != nil {
		l.fault = errors.Join(l.fault, l.patiently(func() error { return l.app.Progress(seconds) }))
	}
}
