package farm_test

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
	"github.com/gridboost/gridboost/sched/internal/tally"
	"github.com/gridboost/gridboost/sched/internal/virtual"
	"github.com/gridboost/gridboost/sched/sim"
)

type traceFile struct {
	TraceEvents []struct {
		Ph, Cat, Name string
		Pid           int
		Ts, Dur       float64
		Args          struct{ Items, Round int }
	}
	OtherData struct{ Note string }
}

// readTrace checks that each rank's spans follow one another, and agree with the record.
func readTrace(t *testing.T, trace *farm.Trace, record *farm.Record) (file traceFile) {
	t.Helper()
	var text bytes.Buffer
	if err := trace.Write(&text); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	for _, w := range append(record.Workers, record.Master) {
		end, seconds := 0.0, map[string]float64{}
		for _, e := range file.TraceEvents {
			if e.Ph != "X" || e.Pid != w.Rank {
				continue
			}
			if e.Ts < 0 || e.Dur <= 0 || end > 0 && math.Abs(e.Ts-end) > 1e-4 {
				t.Fatalf("%+v follows a span that ended at %v", e, end)
			}
			end, seconds[e.Cat] = e.Ts+e.Dur, seconds[e.Cat]+e.Dur/1e6
		}
		near := func(a, b float64) bool { return math.Abs(a-b) <= 0.01*b+1e-6 }
		// The record is made just after the trace ends, which only a virtual rank's long job makes negligible.
		agrees := near(seconds["comm"], w.Comm)
		if record.Simulated {
			agrees = near(seconds["compute"]+seconds["comm"]+seconds["wait"], w.Compute+w.Comm+w.Wait)
		}
		if end == 0 || !agrees || !near(seconds["compute"], w.Compute) {
			t.Errorf("rank %d: the trace has %v, and the record %v, %v, %v", w.Rank, seconds, w.Compute, w.Comm, w.Wait)
		}
	}
	return file
}

// charged takes 10 ms of virtual time for an item, beside which its real time counts for nothing.
type charged struct {
	*tally.Job
	rank *virtual.Rank
}

func (c charged) Work(items sched.Spans) ([]byte, error) {
	c.rank.Charge(0.01 * float64(items.Len()))
	return c.Job.Work(items)
}

func traceVirtual(t *testing.T, policy string, slow farm.Slowdown, items, rounds int) (traceFile, *farm.Record) {
	t.Helper()
	var trace *farm.Trace
	var record *farm.Record
	config := farm.Config{
		Sched: sched.Config{Policy: policy}, Slow: []farm.Slowdown{slow},
		OnTrace: func(got *farm.Trace) { trace = got },
	}
	err := sim.Execute(sim.InfiniBandPlatform(2), func(c comm.Comm) error {
		got, err := farm.Run(t.Context(), c, config, farm.App{
			Load: func([]farm.Place) ([][]byte, error) { return nil, nil },
			Open: func([][]byte, farm.Place) (farm.Job, error) {
				return charged{tally.New(tally.Steady(items, rounds)), c.(*virtual.Rank)}, nil
			},
		})
		if c.Rank() == 0 {
			record = got
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return readTrace(t, trace, record), record
}

func TestTraceOfAStaticSplitWithASlowWorker(t *testing.T) {
	t.Parallel()
	file, record := traceVirtual(t, "static", farm.Slowdown{Rank: 2, Factor: 3}, 100, 10)
	counts := map[string]int{}
	for _, e := range file.TraceEvents {
		counts[e.Ph+e.Cat]++
	}
	if balance := 1 / record.Imbalance(); math.Abs(balance-2.0/3) > 0.01 {
		t.Errorf("the load balance is %v", balance)
	}
	if counts["Bround"] != 10 || counts["Bsetup"] < 3*3 || counts["imove"] != 0 || file.OtherData.Note != "" {
		t.Errorf("the events are %v, and the note is %q", counts, file.OtherData.Note)
	}
	p := record.SetupParts
	if math.Abs(p.Joining+p.Reading+p.Sending+p.Preparing-record.Setup) > 1e-9 || p.Joining <= 0 {
		t.Errorf("the set-up of %v s has the parts %+v", record.Setup, p)
	}
}

func TestTraceShowsMoves(t *testing.T) {
	t.Parallel()
	file, _ := traceVirtual(t, "auto", farm.Slowdown{Rank: 2, Factor: 3, From: 5}, 200, 40)
	items := map[string][3]int{}
	for _, e := range file.TraceEvents {
		if byRank := items[e.Name]; e.Cat == "move" && e.Args.Round > 5 {
			byRank[e.Pid] += e.Args.Items
			items[e.Name] = byRank
		}
	}
	given, taken := items["gives up items"], items["takes over items"]
	if given[2] == 0 || given[2] != taken[1] || given[1] != taken[2] {
		t.Errorf("the moves are %v", items)
	}
}

func TestLongTraceIsMergedAndSaysSo(t *testing.T) {
	t.Parallel()
	const rounds = 9000
	file, _ := traceVirtual(t, "static", farm.Slowdown{Rank: 2, Factor: 3}, 2, rounds)
	if file.OtherData.Note == "" {
		t.Errorf("%d events are not merged", len(file.TraceEvents))
	}
}

func TestTraceAgreesWithTheRecordInEveryTopology(t *testing.T) {
	t.Parallel()
	for _, topology := range []farm.Topology{farm.Auto, farm.Master, farm.Tree, farm.Elect, farm.Space} {
		var trace *farm.Trace
		tr := newTrial(11, 300, 4)
		tr.config = farm.Config{Topology: topology, MasterWorks: true, OnTrace: func(got *farm.Trace) { trace = got }}
		tr.succeed(t)
		readTrace(t, trace, tr.record)
	}
}
