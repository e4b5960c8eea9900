package sim

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/sched"
	"github.com/gridboost/gridboost/sched/farm"
)

var (
	static     = sched.Config{Policy: "static"}
	topologies = []farm.Topology{farm.Master, farm.Tree, farm.Elect, farm.Space}
)

func run(t *testing.T, s Scenario) *Result {
	t.Helper()
	r, err := Run(s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func between(t *testing.T, what string, value, least, most float64) {
	t.Helper()
	if !(value >= least && value <= most) {
		t.Errorf("%s is %.6g, and not from %g to %g", what, value, least, most)
	}
}

func near(t *testing.T, what string, value, want float64) {
	t.Helper()
	between(t, what, value, want*(1-1e-6), want*(1+1e-6))
}

func reference(workers int) Scenario {
	return Scenario{Platform: ReferencePlatform(workers), Workload: ReferenceWorkload()}
}

func TestTheReferencePlatform(t *testing.T) {
	// Under static one worker has 526 items and the remainder of 80.
	between(t, "static", run(t, with(reference(256), static)).Speedup, 221, 134_736.0/606)
	between(t, "auto", run(t, reference(256)).Speedup, 240, 256)
}

func TestTimesWorkedOutByHand(t *testing.T) {
	s := Scenario{
		Platform: Platform{
			Groups: []Group{{Site: "far", Workers: 1, Speed: 2}}, MasterSite: "home", SiteLatency: 7, Message: 0.5,
			Slow: []farm.Slowdown{{Rank: 1, Factor: 3, From: 3}},
		},
		Workload: Workload{Items: 10, Rounds: 3, Round: 100, Prepare: 1000, Apply: 2, RoundCosts: []float64{1, 4}},
	}
	const message = 0.5 + 7 + 0.5
	r := run(t, s)
	// A round ends once the master has sent and applied the verdict.
	near(t, "round 1", r.Rounds[0], 3*message+1100/2+0.5+2)
	near(t, "round 2", r.Rounds[1], 2*message+2+400/2)
	near(t, "round 3", r.Rounds[2], 2*message+2+3*100/2)
	near(t, "the sequential time", r.Sequential, 1000+600+3*2)

	s.Platform.Bandwidth, s.Workload.ResultBytes = 1e6, 1e7
	between(t, "round 2 with large results", run(t, s).Rounds[1]-r.Rounds[1], 20, 20.001)
}

func TestABroadcastTakesAsManyHopsAsItsTreeIsDeep(t *testing.T) {
	s := Scenario{
		Platform: Platform{Groups: []Group{{Workers: 15}}, Latency: 1},
		Workload: Workload{Items: 15, Rounds: 2, Round: 1500},
		Sched:    static,
	}
	near(t, "round 2", run(t, s).Rounds[1], 4+100+1)
}

func TestMovedItemsArePreparedAgain(t *testing.T) {
	r := run(t, twoWorkers(20, 40, farm.Slowdown{Rank: 2, Factor: 3, From: 10}))
	between(t, "the share that moves", float64(r.Moved)/134_736, 0.245, 0.255)
	between(t, "the round of the move", slices.Max(r.Rounds[1:]), 0.65+20.0/4, 0.85+20.0/4)
}

func TestEveryPolicyAndTopologyRunsRepeatably(t *testing.T) {
	p := ReferencePlatform(1)
	p.Groups, p.SiteLatency, p.Noise = []Group{{Site: "a", Workers: 3}, {Site: "b", Workers: 2, Speed: 0.5}}, 0.01, 0.1
	for _, policy := range sched.Policies() {
		for i, topology := range topologies {
			for _, kind := range []Kind{Kept, Queries} {
				w := Workload{
					Kind: kind, Items: 200, Rounds: 12, Round: 10, Prepare: 5,
					ItemSpread: 1, RoundSpread: 0.3, PredictionError: 0.5,
				}
				s := Scenario{
					Platform: p, Workload: w,
					Sched: sched.Config{Policy: policy}, Topology: topology, MasterWorks: i%2 == 0,
				}
				r, name := run(t, s), fmt.Sprint(policy, " ", topology, " ", kind)
				between(t, name+": the speed-up", r.Speedup, 1, 5.1)
				if !reflect.DeepEqual(r, run(t, s)) {
					t.Errorf("%s: a second run differs", name)
				}
				if s.Seed++; r.Seconds == run(t, s).Seconds {
					t.Errorf("%s: the seed changes nothing", name)
				}
			}
		}
	}
}

func TestExtrapolationAgreesWithAllRounds(t *testing.T) {
	for _, topology := range topologies {
		s := reference(100)
		s.Topology, s.Workload.Prepare = topology, 2500
		s.Platform.Slow = []farm.Slowdown{{Rank: 5, Factor: 1.2, From: 20}}
		full := run(t, s)
		s.Extrapolate = true
		short := run(t, s)
		if short.Extrapolated < 40 || full.Extrapolated > 0 {
			t.Errorf("%s: %d and %d rounds are extrapolated", topology, short.Extrapolated, full.Extrapolated)
		}
		between(t, string(topology)+": the ratio of times", short.Seconds/full.Seconds, 0.995, 1.005)
		between(t, string(topology)+": the ratio of imbalances", short.Imbalance/full.Imbalance, 0.999, 1.001)
	}
}

func TestRetiringSpeedsUpAJobWhoseMasterIsTheBottleneck(t *testing.T) {
	s := reference(500)
	s.Workload.Round, s.Workload.Prepare = 0.08, 1.92
	all := run(t, s)
	between(t, "the advice", float64(all.Worthwhile), 20, 40)
	s.Retire = true
	between(t, "the last round after retiring", run(t, s).Rounds[99]/all.Rounds[99], 0, 0.3)
}

func TestTheLargestPlatform(t *testing.T) {
	s := with(reference(MaxWorkers), static)
	s.Workload.Rounds = 2
	r := run(t, s)
	between(t, "the speed-up", r.Speedup, 3, 134_736.0/34_737)
}

func TestOversizedScenariosAreRefusedAtOnce(t *testing.T) {
	single, noisy := with(reference(4), sched.Config{Policy: "ss"}), reference(MaxWorkers)
	single.Workload.Items = maxItems
	noisy.Platform.Noise, noisy.Workload.Rounds = 0.1, maxRounds
	for _, s := range []Scenario{single, noisy} {
		if _, err := Run(s); !errors.Is(err, errTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

func TestFitRecoversAPlatformAndItsWorkload(t *testing.T) {
	// Host b has half the speed, and its worker is also slowed 3 times in round 3.
	p, w, err := Fit(&farm.Record{Rounds: []float64{11.5, 1.5, 3.5, 1.5}, Workers: []farm.Worker{
		{Rank: 1, Host: "a", Items: 200, RoundCompute: []float32{11, 1, 1, 1}},
		{Rank: 2, Host: "b", Items: 100, RoundCompute: []float32{11, 1, 3, 1}},
	}}, []farm.Slowdown{{Rank: 2, Factor: 3, From: 3}, {Rank: 2, Factor: 1, From: 4}})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the ratio of speeds", p.Groups[0].Speed/p.Groups[1].Speed, 2)
	near(t, "preparing", w.Prepare/w.Round, 10)
	between(t, "the simulated time", run(t, Scenario{Platform: p, Workload: w}).Seconds, 17.8, 18.2)
}
