package boost

import (
	"math"

	"github.com/gridboost/gridboost/sched"
)

// shuffle maps the runtime's items to candidates so that any range of items is an even sample of
// the pool. Good candidates cluster, and they are the ones that pruning cannot skip. Spread out,
// they cost every worker the same, and give each a good split of its own to prune against.
type shuffle struct{ size, stride int }

// newShuffle steps by the golden ratio of the size, which leaves the most even gaps.
func newShuffle(size int) shuffle {
	stride := int(float64(size) / math.Phi)
	for gcd(stride, size) != 1 {
		stride++
	}
	return shuffle{size, stride}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (s shuffle) appendAll(candidates []int32, items sched.Spans) []int32 {
	for _, span := range items {
		candidate := int(int64(span.From) * int64(s.stride) % int64(s.size))
		for range span.Len() {
			candidates = append(candidates, int32(candidate))
			if candidate += s.stride; candidate >= s.size {
				candidate -= s.size
			}
		}
	}
	return candidates
}
