package queries

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/sched"
)

// partitions are nested fragmentations of the same data, from the coarsest to the finest.
// The items are the fragments of the finest.
type partitions [][]string

// coarsestFirst also orders each partition by the numbers in its names, because that order defines the nesting.
func coarsestFirst(given [][]string) (p partitions) {
	for _, paths := range given {
		p = append(p, slices.SortedFunc(slices.Values(paths), byNumber))
	}
	slices.SortStableFunc(p, func(a, b []string) int { return len(a) - len(b) })
	return p
}

func (p partitions) check() error {
	if len(p) == 0 || len(p[0]) == 0 {
		return errors.New("there are no fragments")
	}
	for i, fine := range p[1:] {
		if coarse := p[i]; len(fine) == len(coarse) || len(fine)%len(coarse) != 0 {
			return fmt.Errorf("the partitions of %s (%d fragments) and %s (%d) are not nested: "+
				"each must cut every fragment of the one before into the same number of parts",
				quote(coarse[0]), len(coarse), quote(fine[0]), len(fine))
		}
	}
	return nil
}

func (p partitions) items() int { return len(p[len(p)-1]) }

// itemsEach is the size of a fragment in the coarsest partition with at least so many fragments, or else 1.
func (p partitions) itemsEach(fragments int) int {
	for _, paths := range p {
		if len(paths) >= fragments {
			return p.items() / len(paths)
		}
	}
	return 1
}

func (p partitions) inputs(span sched.Span) (inputs []input) {
	for at := span.From; at < span.To; {
		for _, paths := range p {
			if size := p.items() / len(paths); at%size == 0 && at+size <= span.To {
				inputs = append(inputs, input{Span: sched.Span{From: at, To: at + size}, path: paths[at/size]})
				at += size
				break
			}
		}
	}
	return inputs
}
