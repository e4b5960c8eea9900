package etc

import (
	"cmp"
	"math"
	"slices"
)

// The parameters of Braun et al.
const (
	populationSize  = 200
	mostGenerations = 1000
	mostUnchanged   = 150 // iterations without a change, after which ga, gsa and sa stop
	crossoverRate   = 0.6
	mutationRate    = 0.4
	coolingRate     = 0.9
	coldest         = 1e-200
)

// A chromosome's genes are never changed, so that copies can share them.
type chromosome struct {
	genes    []int
	makespan float64
}

func byMakespan(a, b chromosome) int { return cmp.Compare(a.makespan, b.makespan) }

func (s *search) chromosome(genes []int) chromosome {
	s.spend(4 * len(genes))
	return chromosome{genes, s.makespan(genes)}
}

func (s *search) mutated(c chromosome) chromosome {
	genes, task := slices.Clone(c.genes), s.random.IntN(s.tasks())
	genes[task] = s.anyMachine(task)
	return s.chromosome(genes)
}

// firstGeneration is Min-min's assignment among random ones.
func (s *search) firstGeneration() []chromosome {
	population := []chromosome{s.chromosome(minMin(s.Problem))}
	for len(population) < populationSize && !s.expired {
		population = append(population, s.chromosome(s.anyAssignment()))
	}
	return population
}

// breed crosses random pairs and mutates. A child takes its parent's place if it survives.
func (s *search) breed(population []chromosome, survives func(child, parent chromosome) bool) {
	offer := func(place int, child chromosome) {
		if survives(child, population[place]) {
			population[place] = child
		}
	}
	s.random.Shuffle(len(population), func(i, j int) { population[i], population[j] = population[j], population[i] })
	for i := 0; i+1 < len(population) && !s.expired; i += 2 {
		if s.random.Float64() < crossoverRate {
			a, b, cut := population[i].genes, population[i+1].genes, s.random.IntN(s.tasks())
			offer(i, s.chromosome(slices.Concat(a[:cut], b[cut:])))
			offer(i+1, s.chromosome(slices.Concat(b[:cut], a[cut:])))
		}
	}
	for i := 0; i < len(population) && !s.expired; i++ {
		if s.random.Float64() < mutationRate {
			offer(i, s.mutated(population[i]))
		}
	}
}

// evolve runs generations, keeps the elite among them, and returns it once it stops improving.
func (s *search) evolve(population []chromosome, generation func()) []int {
	elite := slices.MinFunc(population, byMakespan)
	for i, unchanged := 0, 0; i < mostGenerations && unchanged < mostUnchanged && !s.expired; i++ {
		generation()
		if fittest := slices.MinFunc(population, byMakespan); fittest.makespan < elite.makespan {
			elite, unchanged = fittest, 0
			continue
		}
		population[0] = elite
		unchanged++
	}
	return elite.genes
}

func geneticAlgorithm(s *search) []int {
	population := s.firstGeneration()
	return s.evolve(population, func() {
		ranked := slices.SortedStableFunc(slices.Values(population), byMakespan)
		for i := range population {
			// The better of two draws is a roulette wheel whose sectors shrink evenly with rank.
			population[i] = ranked[min(s.random.IntN(len(ranked)), s.random.IntN(len(ranked)))]
		}
		s.breed(population, func(_, _ chromosome) bool { return true })
	})
}

func geneticAnnealing(s *search) []int {
	population, temperature := s.firstGeneration(), 0.0
	for _, c := range population {
		temperature += c.makespan / float64(len(population))
	}
	return s.evolve(population, func() {
		s.breed(population, func(child, parent chromosome) bool { return child.makespan < parent.makespan+temperature })
		temperature *= coolingRate
	})
}

func simulatedAnnealing(s *search) []int {
	current := s.chromosome(minMin(s.Problem))
	elite := current
	temperature, unchanged := current.makespan, 0
	for ; temperature > coldest && unchanged < mostUnchanged && !s.expired; temperature *= coolingRate {
		next := s.mutated(current)
		unchanged++
		if s.random.Float64() > 1/(1+math.Exp((current.makespan-next.makespan)/temperature)) {
			if next.makespan != current.makespan {
				unchanged = 0
			}
			current = next
		}
		if current.makespan < elite.makespan {
			elite = current
		}
	}
	return elite.genes
}
