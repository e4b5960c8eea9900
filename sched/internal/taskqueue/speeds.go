package taskqueue

// speeds is the measured time for a unit of work, by worker and by kind of task.
type speeds map[speedKey]timed

// speedKey is for all workers if the rank is AnyWorker.
type speedKey struct {
	rank     int
	kind     string
	allKinds bool
}

// timed is a sum in which recent tasks count more.
type timed struct{ seconds, size float64 }

func (s speeds) add(rank int, kind string, size, seconds float64) {
	// A measurement fades with the time that has been measured since, so tiny tasks are averaged over many.
	const memorySeconds, leastKept = 0.25, 0.7
	fade := max(leastKept, 1-seconds/memorySeconds)
	keys := [...]speedKey{{rank, kind, false}, {rank, "", true}, {AnyWorker, kind, false}, {AnyWorker, "", true}}
	for _, key := range keys {
		s[key] = timed{fade*s[key].seconds + seconds, fade*s[key].size + size}
	}
}

func (s speeds) knows(rank int) bool { return s[speedKey{rank, "", true}].size > 0 }

func (s speeds) perUnit(key speedKey) float64 {
	if t := s[key]; t.size > 0 {
		return t.seconds / t.size
	}
	return 0
}

// expected is the time of a task on a worker, or zero before the worker was timed. For a kind
// that it has not had, the worker is taken to compare with the others as it does overall.
func (s speeds) expected(rank int, kind string, size float64) float64 {
	if own := s.perUnit(speedKey{rank, kind, false}); own > 0 {
		return size * own
	}
	perUnit := s.perUnit(speedKey{rank, "", true})
	if others := s.perUnit(speedKey{AnyWorker, kind, false}); others > 0 {
		perUnit *= others / s.perUnit(speedKey{AnyWorker, "", true})
	}
	return size * perUnit
}
