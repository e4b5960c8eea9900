package sim

import (
	"errors"
	"os"
	"reflect"
	"testing"

	"github.com/gridboost/gridboost/sched/farm"
)

// Every later release must read these files, which use all fields: mend the code, and not them.
func TestFilesOfFormat1Open(t *testing.T) {
	platformFile, errPlatform := os.ReadFile("testdata/platform-1.json")
	workloadFile, errWorkload := os.ReadFile("testdata/workload-1.json")
	if err := errors.Join(errPlatform, errWorkload); err != nil {
		t.Fatal(err)
	}
	var got Scenario
	got.Platform, errPlatform = DecodePlatform(platformFile)
	got.Workload, errWorkload = DecodeWorkload(workloadFile)
	want := Scenario{
		Platform: Platform{
			Groups: []Group{{Site: "east", Workers: 4}, {Site: "west", Workers: 2, Speed: 0.5}}, MasterSite: "home",
			Latency: 0.0001, SiteLatency: 0.0085, Links: []Link{{From: "home", To: "east", Latency: 0.005}},
			Bandwidth: 1e8, Message: 0.00005, Noise: 0.02, Slow: []farm.Slowdown{{Rank: 3, Factor: 2, From: 4}},
		},
		Workload: Workload{
			Kind: Queries, Items: 600, Rounds: 5, Round: 12, Prepare: 3, Apply: 0.01, ResultBytes: 64,
			RoundCosts: []float64{2, 1.5}, ItemCosts: []float64{1, 3},
			RoundSpread: 0.1, ItemSpread: 0.3, PredictionError: 0.2,
		},
	}
	if err := errors.Join(errPlatform, errWorkload); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v and %v, want %+v", got, err, want)
	}
	run(t, got)
}
