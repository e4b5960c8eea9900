package farm

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/gridboost/gridboost/comm"
)

// recordedError is an interruption with the record of the job up to it.
type recordedError struct {
	error
	record *Record
}

func (e recordedError) Unwrap() error { return e.error }

// RecordSoFar returns the record of a job that was interrupted, given rank 0's error, and nil for any other error.
// Its Setup is zero if the job had not been opened. Its Workers are those that answered at once, and have no Counts.
func RecordSoFar(err error) *Record {
	recorded, _ := errors.AsType[recordedError](err)
	return recorded.record
}

// recordStop completes the record of an interrupted job. Other messages are dropped, as the job is over.
func (m *master) recordStop() {
	if m.node == nil {
		m.result.Began, m.result.Master = m.start, Worker{Host: m.hosts[0].Name}
		m.finishRecord()
		return
	}
	m.result.Master = m.usage()
	for rank := range m.awaited {
		m.send(rank, tagStop, nil)
	}
	const patienceSeconds = 2
	for wait := (comm.Wait{Deadline: m.start.Add(duration(m.now() + patienceSeconds))}); len(m.awaited) > 0; {
		msg, err := m.comm.Recv(comm.AnyRank, comm.AnyTag, wait)
		if err != nil && !errors.Is(err, comm.ErrWoken) {
			break
		}
		if err != nil || msg.Tag != tagRecord && msg.Tag != tagQuit || !m.awaited[msg.From] {
			continue
		}
		var report finalReport
		if delete(m.awaited, msg.From); json.Unmarshal(msg.Data, &report) == nil && report.Record.Rank != 0 {
			m.result.Workers = append(m.result.Workers, report.Record)
		}
	}
	m.finishRecord()
}

// finishRecord puts the workers in order, with rank 0 among them if it worked.
func (m *master) finishRecord() {
	if m.assignment.Place.Works || m.result.Master.Compute > 0 || len(m.result.Workers) == 0 {
		m.result.Workers = append(m.result.Workers, m.result.Master)
	}
	slices.SortFunc(m.result.Workers, func(a, b Worker) int { return a.Rank - b.Rank })
}

// recordSoFar is this rank's record up to now, or up to when it gave up. It is empty before the job is opened.
func (w *worker) recordSoFar() Worker {
	if w.node != nil {
		return w.usage()
	}
	return w.last
}
