package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// Rank is one rank's part of a trace.
type Rank struct {
	Number int
	Host   string
	// Start is the time of day at which its clock read zero.
	Start time.Time
	// Before and After are measured around the rounds.
	Before, After Offset
	// Joined, Read and Sent end the parts of set-up, and the last part ends where the Timeline begins.
	Joined, Read, Sent float64
	Timeline           *Timeline
}

// Job is a whole trace.
type Job struct {
	// Ranks are in order, and begin with rank 0.
	Ranks []Rank
	// Rounds has their seconds on rank 0, after the Resumed ones.
	Rounds    []float64
	Resumed   int
	Lost      []int
	Simulated bool
}

// These are the threads under which a viewer shows each rank.
const activityTrack, phaseTrack = 1, 2

// event is any but a span. Set-up and rounds are pairs of "B" and "E", so that the spans alone sum to a rank's time.
type event struct {
	Phase    string    `json:"ph"`
	Category string    `json:"cat,omitempty"`
	Name     string    `json:"name,omitempty"`
	Rank     int       `json:"pid"`
	Track    int       `json:"tid"`
	Time     float64   `json:"ts"`
	Args     arguments `json:"args,omitzero"`
}

type arguments struct {
	Name  string `json:"name,omitempty"`
	Round int    `json:"round,omitempty"`
	Items int    `json:"items,omitempty"`
}

// summary says how far the trace can be trusted.
type summary struct {
	Version      int     `json:"version"`
	Simulated    bool    `json:"simulated"`
	Uncertainty  float64 `json:"clock_uncertainty_s"`
	MergedBelow  float64 `json:"merged_below_s"`
	MovesOmitted int     `json:"moves_omitted"`
	Lost         []int   `json:"lost_ranks,omitempty"`
	Note         string  `json:"note,omitempty"`
}

// writer writes one rank after another. Its bufio.Writer keeps the first error until Flush.
type writer struct {
	*bufio.Writer
	separator string
	rank      int
	clock     alignment
	// origin is when the first rank started, on rank 0's clock.
	origin int64
}

// Write writes the trace in the Trace Event Format.
func (j *Job) Write(to io.Writer) error {
	w := &writer{Writer: bufio.NewWriterSize(to, 1<<16), separator: "{\"traceEvents\":[\n"}
	about, clocks := summary{Version: 1, Simulated: j.Simulated, Lost: j.Lost}, make([]alignment, len(j.Ranks))
	for i, r := range j.Ranks {
		clocks[i] = align(r.Before, r.After, r.Start.Round(0).Sub(j.Ranks[0].Start).Seconds())
		w.origin, about.Uncertainty = min(w.origin, clocks[i].apply(0)), max(about.Uncertainty, clocks[i].uncertainty)
		about.MergedBelow = max(about.MergedBelow, float64(r.Timeline.Grain)/1e9)
		about.MovesOmitted += r.Timeline.MovesOmitted
	}
	for i, r := range j.Ranks {
		w.rank, w.clock = r.Number, clocks[i]
		if w.setup(r); r.Number == 0 {
			w.rounds(r.Timeline.Began, j.Rounds, j.Resumed)
		}
		w.timeline(r.Timeline)
	}
	if about.MergedBelow > 0 {
		about.Note = "Short spans were merged to bound the size. Their totals are right, and their order is lost."
	}
	text, err := json.Marshal(about)
	fmt.Fprintf(w, "\n],\"displayTimeUnit\":\"ms\",\"otherData\":%s}\n", text)
	return cmp.Or(err, w.Flush())
}

func (w *writer) aligned(own int64) int64 { return w.clock.apply(own) - w.origin }

func (w *writer) event(at int64, e event) {
	e.Rank, e.Time = w.rank, float64(w.aligned(at))/1e3
	text, _ := json.Marshal(e) // Its one float is finite.
	_, _ = w.Write(append(append(w.AvailableBuffer(), w.separator...), text...))
	w.separator = ",\n"
}

func (w *writer) phase(category, name string, from, to int64) {
	if to <= from {
		return
	}
	w.event(from, event{Phase: "B", Category: category, Name: name, Track: phaseTrack})
	w.event(to, event{Phase: "E", Category: category, Name: name, Track: phaseTrack})
}

func (w *writer) setup(r Rank) {
	name := func(of string, track int, name string) {
		w.event(0, event{Phase: "M", Name: of, Track: track, Args: arguments{Name: name}})
	}
	name("process_name", activityTrack, fmt.Sprintf("rank %d on %s", r.Number, r.Host))
	name("thread_name", activityTrack, "activity")
	name("thread_name", phaseTrack, "phases")
	ends := []int64{0, nanoseconds(r.Joined), nanoseconds(r.Read), nanoseconds(r.Sent), r.Timeline.Began}
	for i, part := range []string{"joining", "reading", "sending", "preparing"} {
		w.phase("setup", part, ends[i], ends[i+1])
	}
}

// rounds writes several as one if they are many.
func (w *writer) rounds(from int64, seconds []float64, resumed int) {
	const most = 4096
	group, to := (len(seconds)+most-1)/most, from
	for first := 0; first < len(seconds); first, from = first+group, to {
		end, name := min(first+group, len(seconds)), fmt.Sprint("round ", resumed+first+1)
		if end > first+1 {
			name = fmt.Sprintf("rounds %d to %d", resumed+first+1, resumed+end)
		}
		for _, s := range seconds[first:end] {
			to += nanoseconds(s)
		}
		w.phase("round", name, from, to)
	}
}

var messageNames = map[protocol.Kind]string{
	protocol.Ready: "first request", protocol.Request: "result", protocol.Assign: "chunk", protocol.Verdict: "verdict",
	protocol.Vote: "vote", protocol.Take: "take", protocol.Read: "read", protocol.Collect: "collect",
	protocol.Offer: "offer", protocol.Bound: "bound",
}

func (w *writer) timeline(t *Timeline) {
	from := t.Began
	for _, i := range t.Intervals {
		wait, comm, compute, sender := "wait", "messages", "compute", int32(-1)
		switch name, known := messageNames[i.Label.Message]; {
		case i.Label.Merged:
			wait, comm, compute = "wait (merged)", "messages (merged)", "compute (merged)"
		case i.Label.Prepared:
			compute = "prepare"
		case known:
			comm, sender = name, i.Label.From
		}
		computesFrom := i.End - i.Compute
		w.span("wait", wait, from, computesFrom-i.Comm, "", -1)
		w.span("comm", comm, computesFrom-i.Comm, computesFrom, "from", sender)
		w.span("compute", compute, computesFrom, i.End, "items", cmp.Or(i.Label.Items, -1))
		from = i.End
	}
	for _, m := range t.Moves {
		e := event{Phase: "i", Category: "move", Name: "takes over items", Track: phaseTrack}
		if e.Args = (arguments{Round: m.Round, Items: max(m.Items, -m.Items)}); m.Items < 0 {
			e.Name = "gives up items"
		}
		w.event(nanoseconds(m.At), e)
	}
}

// span leaves out an argument that is negative. Spans are too many for encoding/json, and hold no text of a user's.
func (w *writer) span(category, name string, from, to int64, argument string, value int32) {
	if from, to = w.aligned(from), w.aligned(to); to <= from {
		return
	}
	b := w.AvailableBuffer()
	for _, text := range [...]string{w.separator, `{"ph":"X","cat":"`, category, `","name":"`, name, `","pid":`} {
		b = append(b, text...)
	}
	b = strconv.AppendInt(b, int64(w.rank), 10)
	b = strconv.AppendInt(append(b, `,"tid":`...), activityTrack, 10)
	b = appendMicroseconds(append(b, `,"ts":`...), from)
	b = appendMicroseconds(append(b, `,"dur":`...), to-from)
	if value >= 0 {
		b = append(append(append(b, `,"args":{"`...), argument...), `":`...)
		b = append(strconv.AppendInt(b, int64(value), 10), '}')
	}
	_, _ = w.Write(append(b, '}'))
}

func appendMicroseconds(b []byte, ns int64) []byte {
	return append(strconv.AppendInt(b, ns/1000, 10), '.', '0'+byte(ns/100%10), '0'+byte(ns/10%10), '0'+byte(ns%10))
}
