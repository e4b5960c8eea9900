package protocol_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/gridboost/gridboost/sched/internal/protocol"
)

// injector disturbs a cluster at random. Delays need no help: any link may stand still for long.
type injector struct {
	*cluster
	dead map[int]bool
	// lost has the masters' ranks with the workers that they have given up.
	lost map[[2]int]bool
	// done counts the injected faults by kind.
	done   map[string]int
	nested bool
}

// heard does what the driver does when a rank that was given up speaks.
func (s *injector) heard(from, to int) error {
	if !s.lost[[2]int{to, from}] || s.ranks[0].node.Done() {
		return nil
	}
	delete(s.lost, [2]int{to, from})
	s.done["return"]++
	return s.ranks[to].node.Admit(s.now, from, 1)
}

// timeOut has a rank's master give it up, unless that master cannot act.
func (s *injector) timeOut(r *rank) (bool, error) {
	master, link := s.ranks[r.parent], [2]int{r.parent, r.number}
	if master.frozen || s.lost[link] || master.node.Done() {
		return false, nil
	}
	if s.lost[link] = true; r.node.Pool() != nil {
		s.done["lost sub-master"]++
	}
	return true, master.node.Lose(s.now, r.number)
}

// climb has a rank give up its sub-master, unless it cannot act.
func (s *injector) climb(r *rank) (bool, error) {
	if r.frozen || r.parent == 0 || r.node.Done() {
		return false, nil
	}
	s.done["orphan"]++
	return true, r.node.Lose(s.now, r.parent)
}

func (s *injector) inject() (err error) {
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
	case "timeout": // Either end may be silent or only slow.
		_, err = pick(s.random, s.timeOut, s.timeOut, s.climb)(victim)
	case "sign":
		if !s.ranks[victim.parent].frozen {
			err = s.heard(victim.number, victim.parent)
		}
	case "join":
		newcomer, log := s.add(), s.log[:s.random.IntN(len(s.log)+1)]
		err = cmp.Or(newcomer.start(log), s.ranks[0].node.Admit(s.now, newcomer.number, 1))
	case "pool":
		if !s.nested {
			s.ranks[0].node.Pool().Target = s.random.IntN(len(s.ranks) + 1)
		}
	}
	return err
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
		// When nothing else can happen, silent ranks time out.
		for _, i := range s.random.Perm(len(s.ranks)) {
			if r := s.ranks[i]; !moved && err == nil && r.frozen {
				moved, err = s.timeOut(r)
			} else if !moved && err == nil && s.ranks[r.parent].frozen {
				moved, err = s.climb(r)
			}
		}
		if !moved || err != nil {
			return cmp.Or(err, s.check())
		}
	}
	s.done["resume"]++
	return nil
}

// check covers the ranks that are still part of the job.
func (s *injector) check() (err error) {
	for _, r := range s.ranks {
		above := r
		for above.number != 0 && !above.frozen && !s.lost[[2]int{above.parent, above.number}] {
			above = s.ranks[above.parent]
		}
		if above.number == 0 {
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
			if config.PointToPoint, faults = true, random.IntN(25); config.Topology != protocol.Auto {
				config.Topology = protocol.Master
			}
		}
		if lives > 1 {
			steps = 1 + random.IntN(400)
		}
		c, err := newCluster(random, config, randomPlaces(random), plans)
		s := &injector{c, map[int]bool{}, map[[2]int]bool{}, done, c.layout.Position(0).Nested}
		if err = cmp.Or(err, c.start(log), s.run(faults, steps)); err != nil {
			return fmt.Errorf("%+v: %w", config, err)
		}
		done["bound"] += c.bounded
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
	if t.Log(done); schedules >= 100 && (len(done) != 12 || done["bound"] == 0) {
		t.Errorf("some kinds of fault never struck: %v", done)
	}
}
