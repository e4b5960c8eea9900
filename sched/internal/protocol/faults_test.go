package protocol_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// injector disturbs a cluster at random. Delays need no help: any link may stand still for long.
type injector struct {
	*cluster
	dead, lost map[int]bool
	done       map[string]int // This counts the injected faults by kind.
}

// heard does what the driver does when a rank that was given up speaks.
func (s *injector) heard(from int) error {
	if !s.lost[from] || s.ranks[0].node.Done() {
		return nil
	}
	delete(s.lost, from)
	s.done["return"]++
	return s.ranks[0].node.Admit(s.now, from, 1)
}

func (s *injector) lose(number int) error {
	s.lost[number] = true
	return s.ranks[0].node.Lose(s.now, number)
}

func (s *injector) inject() error {
	victim := s.ranks[s.random.IntN(len(s.ranks))]
	fault := pick(s.random, "death", "stall", "stall", "thaw", "thaw", "timeout", "timeout", "sign", "join", "pool")
	if victim.number == 0 && fault != "join" || s.dead[victim.number] {
		fault = "pool"
	}
	s.done[fault]++
	switch fault {
	case "death":
		victim.frozen, s.dead[victim.number] = true, true
		for _, l := range s.links { // Its messages that were still in transit may be lost.
			if l.from == victim.number {
				l.queue = l.queue[:s.random.IntN(len(l.queue)+1)]
			}
		}
	case "stall", "thaw":
		victim.frozen = fault == "stall"
	case "timeout": // The rank may be silent or only slow.
		return s.lose(victim.number)
	case "sign":
		return s.heard(victim.number)
	case "join":
		newcomer, log := s.add(), s.log[:s.random.IntN(len(s.log)+1)]
		return cmp.Or(newcomer.start(log), s.ranks[0].node.Admit(s.now, newcomer.number, 1))
	case "pool":
		s.ranks[0].node.Pool().Target = s.random.IntN(len(s.ranks) + 1)
	}
	return nil
}

// run goes on until the job has ended, or the master is killed after so many steps.
func (s *injector) run(faults, steps int) error {
	root, rarity := s.ranks[0].node, pick(s.random, 3, 20, 100)
	for ; steps != 0; steps-- {
		if faults > 0 && !root.Done() && s.random.IntN(rarity) == 0 {
			faults--
			if err := s.inject(); err != nil {
				return err
			}
		}
		moved, err := s.step(s.heard)
		if err != nil {
			return err
		}
		// When nothing else can happen, a silent rank times out.
		silent := slices.IndexFunc(s.ranks, func(r *rank) bool { return r.frozen && !s.lost[r.number] })
		if !moved && (silent < 0 || root.Done()) {
			return s.check()
		}
		if !moved {
			if err := s.lose(silent); err != nil {
				return err
			}
		}
	}
	s.done["resume"]++
	return nil
}

func (s *injector) check() (err error) {
	for _, r := range s.ranks {
		if !r.frozen && !s.lost[r.number] {
			err = cmp.Or(err, r.check())
		}
	}
	return err
}

// runSchedule runs a job through up to three lives, each resumed from a checkpoint of the one before.
func runSchedule(seed uint64, done map[string]int) error {
	random := rand.New(rand.NewPCG(seed, 5))
	plans := randomPlans(random)
	var log [][]byte
	for lives := 1 + random.IntN(3); lives > 0; lives-- {
		config, faults, steps := randomConfig(random), 0, -1
		if random.IntN(4) > 0 {
			config.Topology, config.PointToPoint, faults = protocol.Master, true, random.IntN(25)
		}
		if lives > 1 {
			steps = 1 + random.IntN(400)
		}
		c, err := newCluster(random, config, randomPlaces(random), plans)
		s := &injector{c, map[int]bool{}, map[int]bool{}, done}
		if err = cmp.Or(err, c.start(log), s.run(faults, steps)); err != nil {
			return fmt.Errorf("%+v: %w", config, err)
		}
		log = c.log[:len(log)+random.IntN(len(c.log)-len(log)+1)]
	}
	return nil
}

// GRIDBOOST_FAULT_SCHEDULES sets the number of schedules.
func TestFaultSchedules(t *testing.T) {
	schedules, err := strconv.ParseUint(cmp.Or(os.Getenv("GRIDBOOST_FAULT_SCHEDULES"), "500"), 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	done := map[string]int{}
	for seed := range schedules {
		if err := runSchedule(seed, done); err != nil {
			t.Fatalf("seed %d, %v", seed, err)
		}
	}
	if t.Log(done); schedules >= 100 && len(done) != 9 {
		t.Errorf("some kinds of fault never struck: %v", done)
	}
}
