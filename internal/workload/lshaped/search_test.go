package lshaped

import (
	"bytes"
	"encoding/gob"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/input/smps"
	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/internal/workload/simplex"
)

// drive solves a problem with results in random order, and calls watch after each.
func drive(p *smps.Problem, o Options, r *rand.Rand, watch func(search, task)) (*Solution, error) {
	m, err := newModel(p, o)
	if err != nil {
		return nil, err
	}
	s := search{m, new(state), o.Sync, 1e-9}
	waiting, err := s.start()
	for err == nil && !s.Finished {
		k := r.IntN(len(waiting))
		t, next := waiting[k], []task(nil)
		var answer result
		if answer, err = evaluate(m, t); err == nil {
			next, err = s.take(t, answer)
		}
		waiting = append(slices.Delete(waiting, k, k+1), next...)
		watch(s, t)
	}
	return s.solution(), err
}

func read(t *testing.T, files smps.Files) *smps.Problem {
	t.Helper()
	files, err := files.Complete()
	if err != nil {
		t.Fatal(err)
	}
	p, _, err := smps.Read(files)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func depots(t *testing.T) *smps.Problem {
	return read(t, smps.Files{Core: "../../../docs/examples/depots.cor"})
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-8*(1+math.Abs(b)) }

func TestAgreesWithTheDeterministicEquivalent(t *testing.T) {
	folder, seen := t.TempDir(), map[string]int{}
	for seed := range short.Or[uint64](150, 600) {
		r := rand.New(rand.NewPCG(seed, 3))
		in := newInstance(r)
		p := read(t, in.write(t, folder))
		status, want := in.equivalent(t, nil)
		wantErr := map[simplex.Status]error{simplex.Infeasible: ErrInfeasible, simplex.Unbounded: ErrUnbounded}[status]
		seen[[]string{"optimal", "infeasible", "unbounded"}[status]]++
		for _, o := range []Options{
			{Clusters: 1, Sync: 1}, {Clusters: 32, Sync: 1}, {Clusters: 5, Sync: 0.5}, {Clusters: 8, Sync: 0.01},
		} {
			rays := false
			got, err := drive(p, o, r, func(_ search, t task) { rays = rays || t.Ray })
			if !errors.Is(err, wantErr) || err == nil && !(near(got.Objective, want) && near(got.Bound, want)) {
				t.Fatalf("seed %d, %+v: got %+v (%v), want %g (%v)", seed, o, got, err, want, wantErr)
			}
			if err != nil || o.Sync != 0.5 {
				continue
			}
			if status, atX := in.equivalent(t, got.X); status != simplex.Optimal || !near(atX, want) {
				t.Fatalf("seed %d: the decision %v gives %g with status %d, want %g", seed, got.X, atX, status, want)
			}
			for feature, has := range map[string]bool{
				"rays": rays, "feasibility cuts": got.FeasibilityCuts > 0, "no first rows": in.firstRows == 0,
			} {
				if has {
					seen[feature]++
				}
			}
		}
	}
	for _, feature := range []string{
		"optimal", "infeasible", "unbounded", "rays", "feasibility cuts", "no first rows",
	} {
		if seen[feature] < short.Or(3, 20) {
			t.Errorf("too few problems with %s: %v", feature, seen)
		}
	}
}

func TestOrderAndResumingChangeNothing(t *testing.T) {
	p, o := depots(t), Options{Clusters: 6, Sync: 1, Sample: 200}
	want, err := drive(p, o, rand.New(rand.NewPCG(1, 1)), func(search, task) {})
	if err != nil {
		t.Fatal(err)
	}
	got, err := drive(p, o, rand.New(rand.NewPCG(2, 2)), func(s search, _ task) {
		var saved bytes.Buffer
		var loaded state
		err := errors.Join(gob.NewEncoder(&saved).Encode(s.state), gob.NewDecoder(&saved).Decode(&loaded))
		if err != nil {
			t.Fatal(err)
		}
		*s.state = loaded
	})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
}

func TestOldCutsAreDropped(t *testing.T) {
	most := 0
	got, err := drive(depots(t), Options{Clusters: 8, Sync: 1, Sample: 500}, rand.New(rand.NewPCG(1, 1)),
		func(s search, _ task) {
			most = max(most, len(s.Master.Cuts))
		})
	if err != nil || most > got.Cuts*2/3 {
		t.Errorf("the master held %d cuts of %+v (%v)", most, got, err)
	}
}

func TestSamplesFollowTheProbabilities(t *testing.T) {
	p := depots(t)
	m, err := newModel(p, Options{Sample: 20000, Clusters: 1, Seed: 7})
	if err != nil {
		t.Fatal(err)
	}
	shares, outcomes := map[[2]int]float64{}, make([]int, len(p.Blocks))
	for number := range m.Scenarios {
		probability := m.scenario(number, outcomes)
		shares[[2]int(outcomes)] += probability
	}
	for a, first := range p.Blocks[0].Outcomes {
		for b, second := range p.Blocks[1].Outcomes {
			if got, want := shares[[2]int{a, b}], first.Probability*second.Probability; math.Abs(got-want) > 0.01 {
				t.Errorf("outcomes %d and %d have the share %g, want %g", a, b, got, want)
			}
		}
	}
}

func TestTooManyScenariosAreCounted(t *testing.T) {
	for copies, want := range map[int]string{3: "549755813888 scenarios", 100: "about 10^391 scenarios"} {
		p := depots(t)
		p.Blocks = slices.Repeat(p.Blocks, copies)
		if _, err := newModel(p, Options{Clusters: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
