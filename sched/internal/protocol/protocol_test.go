package protocol_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/internal/protocol"
	"github.com/gridboost/gridboost/sched/internal/tally"
)

func TestAnyOrderOfEventsGivesTheSameResult(t *testing.T) {
	for seed := range uint64(1200) {
		random := rand.New(rand.NewPCG(seed, 1))
		config := randomConfig(random)
		c, err := newCluster(random, config, randomPlaces(random), randomPlans(random))
		if err == nil {
			err = cmp.Or(c.start(nil), c.run())
		}
		for _, r := range c.ranks {
			err = cmp.Or(err, r.check())
		}
		if err != nil {
			t.Fatalf("seed %d, %+v, %d ranks: %v", seed, config, len(c.ranks), err)
		}
	}
}

func steadyCluster(t *testing.T, config protocol.Config, sites string, items, rounds int) *cluster {
	t.Helper()
	var places []protocol.Rank
	for _, site := range sites {
		places = append(places, protocol.Rank{Site: string(site), Weight: 1})
	}
	c, err := newCluster(rand.New(rand.NewPCG(1, 2)), config, places, tally.Steady(items, rounds))
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range c.ranks {
		r.perItem = 1
	}
	return c
}

func (c *cluster) finish(t *testing.T) {
	t.Helper()
	err := cmp.Or(c.start(nil), c.run())
	for _, r := range c.ranks {
		err = cmp.Or(err, r.check())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTranscriptOfOneWorker(t *testing.T) {
	config := protocol.Config{Topology: protocol.Master, Sched: sched.Config{Policy: "adaptive", Chunk: 6}}
	c := steadyCluster(t, config, "aa", 10, 2)
	names := map[protocol.Kind]string{
		protocol.Ready: "ready", protocol.Request: "request", protocol.Assign: "assign", protocol.Verdict: "verdict",
	}
	var got []string
	c.onSend = func(from, to int, m protocol.Message) {
		got = append(got, fmt.Sprintf("%d>%d %s %v", from, to, names[m.Kind], m.Spans))
	}
	c.finish(t)
	want := "1>0 ready [], 0>1 assign [{0 6}], 1>0 request [], 0>1 assign [{6 10}], 1>0 request [], 0>1 verdict [], " +
		"1>0 request [], 0>1 verdict []"
	if text := strings.Join(got, ", "); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestMessagesOfALaterRound(t *testing.T) {
	const sites, rounds = "maaaabbbb", 3
	for topology, want := range map[protocol.Topology]struct{ master, betweenSites int }{
		protocol.Master: {16, 16},
		protocol.Tree:   {4, 4}, // Each site has one message each way.
		protocol.Elect:  {8, -1},
	} {
		config := protocol.Config{Topology: topology, Sched: sched.Config{Policy: "static"}}
		c := steadyCluster(t, config, sites, 800, rounds)
		var master, betweenSites int
		c.onSend = func(from, to int, m protocol.Message) {
			if m.Round == rounds-1 && (from == 0 || to == 0) {
				master++
			}
			if m.Round == rounds-1 && sites[from] != sites[to] {
				betweenSites++
			}
		}
		if c.finish(t); master != want.master || want.betweenSites >= 0 && betweenSites != want.betweenSites {
			t.Errorf("%s: %d messages at rank 0 and %d between sites, want %+v", topology, master, betweenSites, want)
		}
	}
}

func TestWireRoundTripAndTruncation(t *testing.T) {
	m := protocol.Message{
		Kind: protocol.Admit, Workers: 4, Idle: 3, Work: 0.25,
		Round: 300, Epoch: 2, Step: 1, Spans: sched.Spans{{From: 5, To: 1 << 33}},
		Seconds: []float64{0.5}, Log: [][]byte{{1, 2}, {}}, Result: []byte{9},
	}
	var codec protocol.Codec
	wire := codec.Encode(m)
	if got, err := codec.Decode(m.Kind, wire); err != nil || !reflect.DeepEqual(got, m) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range len(wire) - len(m.Result) {
		if _, err := codec.Decode(m.Kind, wire[:size]); err == nil {
			t.Errorf("%d of %d bytes were accepted", size, len(wire))
		}
	}
}

func TestWorkersRetireWhenTheMasterIsTheBottleneck(t *testing.T) {
	for retire, want := range map[bool]int{false: 12, true: 5} {
		config := protocol.Config{Topology: protocol.Master, Retire: retire}
		c := steadyCluster(t, config, strings.Repeat("a", 13), 480, 20)
		c.ranks[0].node.Pool().MessageSeconds = 10 // With 12 chunks, the index is least at 5 workers.
		c.finish(t)
		holders := 0
		for _, r := range c.ranks {
			holders += min(r.node.Held(), 1)
		}
		if advice := c.ranks[0].node.Pool().Advice(); holders != want || advice < 4 || advice > 5 {
			t.Errorf("retire %v: %d workers hold items, and the advice is %d", retire, holders, advice)
		}
	}
}

func TestRetiredWorkersReturnWhenTheLoadRises(t *testing.T) {
	for ceiling, want := range map[int]int{0: 12, 9: 9} {
		config := protocol.Config{Topology: protocol.Master, Retire: true}
		c := steadyCluster(t, config, strings.Repeat("a", 13), 480, 40)
		pool, retired := c.ranks[0].node.Pool(), 0
		pool.MessageSeconds, pool.Target = 10, ceiling
		c.onSend = func(_, _ int, m protocol.Message) {
			if m.Kind == protocol.Verdict && m.Round == 20 && retired == 0 {
				retired = len(pool.Workers())
				for _, r := range c.ranks {
					r.perItem = 20
				}
			}
		}
		c.finish(t)
		holders := 0
		for _, r := range c.ranks {
			holders += min(r.node.Held(), 1)
		}
		if retired > 5 || holders != want {
			t.Errorf("under a ceiling of %d, the pool went to %d and then %d, want %d", ceiling, retired, holders, want)
		}
	}
}
