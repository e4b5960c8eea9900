package farm

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/sched/internal/journal"
	"github.com/gridboost/gridboost/sched/internal/transfer"
)

// master is the role of rank 0.
type master struct {
	*driver
	pool
	hosts []host.Info
	// awaited has the ranks that still owe their hello, or at the end their record.
	awaited map[int]bool
	header  *header
	// data is nil until the ranks have been sent it.
	data    [][]byte
	journal *journal.Journal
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

func (d *driver) runMaster() (*Record, error) {
	m := &master{
		driver: d, hosts: make([]host.Info, d.comm.Size()), awaited: map[int]bool{},
		pool: pool{lost: map[int]bool{}, left: map[int]bool{}, initial: d.comm.Size()},
		journal: &journal.Journal{
			Path: d.config.Checkpoints.Path, Every: d.config.Checkpoints.Every,
			Warn: func(text string) { d.config.Warn(WarnCheckpoint, text) },
		},
	}
	d.role, m.hosts[0] = m, host.Probe()
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.monitor.Add(rank, d.now())
		m.awaited[rank] = true
	}
	err := m.saveAtEnd(m.run())
	end := ending{Failed: err != nil, Lost: m.failedRanks()}
	// A broadcast could be stuck behind the data, or at a rank that has stalled.
	for rank := 1; rank < d.comm.Size(); rank++ {
		d.send(rank, tagExit, encode(end))
	}
	if d.abandon(end.Lost); err != nil {
		return nil, err
	}
	for _, c := range end.Lost {
		m.result.Lost = append(m.result.Lost, c.Rank)
	}
	return &m.result, nil
}

func (m *master) run() error {
	allIn := func() bool { return len(m.awaited) == 0 }
	if err := m.until(allIn); err != nil {
		return err
	}
	for _, rank := range m.monitor.Peers() {
		if !m.lost[rank] {
			m.awaited[rank] = true
		}
	}
	m.header = place(m.config, m.hosts)
	if err := checkSites(m.config.Sites, m.header.Places); err != nil {
		return err
	}
	data, err := m.load()
	if err != nil {
		return err
	}
	m.distribute(data)
	if err := m.open(m.header, data, m.journal.Log()); err != nil {
		return m.withRank(err)
	}
	m.result.Began, m.result.Setup, m.result.Resumed = m.start, m.meter.began, len(m.replayed)
	if len(m.replayed) > 0 {
		m.config.notice(fmt.Sprintf("resuming after round %d, from %s", len(m.replayed), m.journal.Path))
	}
	if m.queueJob != nil {
		m.journal.Snapshot = m.queueJob.snapshot
	}
	m.node.Pool().Target = m.config.Workers
	if err := m.rounds(); err != nil {
		return m.withRank(err)
	}
	m.result.Master = m.record(m.header)
	m.result.Worthwhile, m.result.Message = m.node.Pool().Advice(), m.meter.messageCost()
	err = m.untilUncancelled(allIn)
	if m.header.Places[0].Works || m.result.Master.Compute > 0 || len(m.result.Workers) == 0 {
		m.result.Workers = append(m.result.Workers, m.result.Master)
	}
	slices.SortFunc(m.result.Workers, func(a, b Worker) int { return a.Rank - b.Rank })
	return err
}

// load gets the job's data, and its checkpoint.
func (m *master) load() ([][]byte, error) {
	var data [][]byte
	// The work gets copies, as it may outlast an interruption.
	places, resumed := slices.Clone(m.header.Places), *m.journal
	err := m.await(func() (err error) {
		if data, err = m.app.Load(places); err != nil {
			return err
		}
		if err = resumed.Resume(m.identity(data)); err != nil {
			return InputError{err}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.journal = &resumed
	return data, nil
}

func (m *master) identity(data [][]byte) map[string]string {
	if m.app.Identity != nil {
		return m.app.Identity()
	}
	if !m.config.Checkpoints.possible() {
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
func (m *master) running() bool { return m.started && !m.node.Done() }

// done reports whether the last result is in.
func (m *master) done() bool { return m.started && m.node.Done() }

// withRank names this rank in an error that arose here, if there are others.
func (m *master) withRank(err error) error {
	interrupted := errors.Is(err, ErrInterrupted) || m.ctx.Err() != nil
	if interrupted || errors.As(err, new(rankError)) || m.comm.Size() == 1 {
		return err
	}
	return rankError{0, m.hosts[0].Name, err}
}

// payload is the header and the pieces that a rank needs: the data, and as its last part the results so far.
func (m *master) payload() (head []byte, pieces [][]byte) {
	h := *m.header
	h.Sizes, pieces = transfer.Split(append(slices.Clip(m.data), journal.AppendLog(nil, m.journal.Log())))
	return encode(h), pieces
}

func (m *master) distribute(data [][]byte) {
	m.data = append([][]byte{}, data...)
	if m.config.Elastic() { // A broadcast would be lost with any rank that relays it.
		for rank := 1; rank < len(m.hosts); rank++ {
			if m.hosts[rank].Name != "" {
				m.supply(rank)
			}
		}
		return
	}
	head, pieces := m.payload()
	m.broadcast(tagHeader, head)
	for _, piece := range pieces {
		m.fault = errors.Join(m.fault, m.comm.Bcast(piece))
	}
}

func (m *master) supply(rank int) {
	head, pieces := m.payload()
	m.send(rank, tagHeader, head)
	for _, piece := range pieces {
		m.send(rank, tagPiece, piece)
	}
}

func (m *master) control(msg comm.Message) error {
	switch msg.Tag {
	case tagHello:
		return m.register(msg)
	case tagFailure, tagBadInput, tagInterrupt:
		if m.done() { // The results are in, and only the rank's record is missing.
			delete(m.awaited, msg.From)
			return nil
		}
		if msg.Tag == tagInterrupt {
			return interruption(msg.Data)
		}
		cause := errors.New(string(msg.Data))
		if msg.Tag == tagBadInput {
			cause = InputError{cause}
		}
		return rankError{msg.From, m.hosts[msg.From].Name, cause}
	case tagLeave:
		m.left[msg.From] = true
		m.monitor.Remove(msg.From)
		return m.lose(msg.From, "was "+string(msg.Data))
	case tagRecord:
		delete(m.awaited, msg.From)
		m.result.Workers = append(m.result.Workers, Worker{})
		return json.Unmarshal(msg.Data, &m.result.Workers[len(m.result.Workers)-1])
	}
	return nil
}

// interruption is another rank's ErrInterrupted.
type interruption string

func (i interruption) Error() string { return string(i) }
func (interruption) Unwrap() error   { return ErrInterrupted }

func (m *master) applied(result []byte, seconds float64) {
	m.result.Rounds = append(m.result.Rounds, seconds)
	m.node.Pool().MessageSeconds = m.meter.messageCost()
	m.journal.Add(result)
	if m.app.Progress != nil {
		m.fault = errors.Join(m.fault, m.withHeartbeats(func() error { return m.app.Progress(seconds) }))
	}
}
