package imageset

import "github.com/gridboost/gridboost/boost/haar"

// FewestExamples is the size of the smallest subset, which has one example of each class.
const FewestExamples = 2

// Images shares the set's pixels.
func (s *Set) Images() haar.Images {
	return haar.Images{Width: s.Width, Height: s.Height, Pixels: s.Pixels}
}

// Labels is 1 for each positive example, and 0 for each negative one.
func (s *Set) Labels() []int {
	labels := make([]int, len(s.Positive))
	for i, positive := range s.Positive {
		if positive {
			labels[i] = 1
		}
	}
	return labels
}

// EvenSubset keeps n images, as EvenChoice picks them.
func (s *Set) EvenSubset(n int) *Set { return s.Subset(EvenChoice(s.Labels(), len(s.Classes), n)) }

// Subset copies the labelled images with those numbers.
func (s *Set) Subset(chosen []int) *Set {
	subset := &Set{Width: s.Width, Height: s.Height, Classes: s.Classes, Dropped: s.Dropped, Warnings: s.Warnings}
	subset.Pixels = make([]uint8, 0, len(chosen)*s.Width*s.Height)
	for _, i := range chosen {
		subset.Pixels = append(subset.Pixels, s.Image(i)...)
		subset.IDs, subset.Positive = append(subset.IDs, s.IDs[i]), append(subset.Positive, s.Positive[i])
	}
	return subset
}

// EvenChoice picks n examples in their order, evenly spaced within each class. The classes keep
// their shares, and none vanishes.
func EvenChoice(labels []int, classCount, n int) (chosen []int) {
	classes := make([]struct{ has, keeps, credit int }, classCount)
	for _, label := range labels {
		classes[label].has++
	}
	left := len(labels)
	for earlier := classCount - 1; earlier >= 0; earlier-- {
		c := &classes[earlier]
		left -= c.has
		share := (n*c.has + (left+c.has)/2) / (left + c.has)
		c.keeps = max(min(max(share, 1), n-earlier), n-left)
		n -= c.keeps
	}
	for i, label := range labels {
		c := &classes[label]
		if c.credit += c.keeps; 2*c.credit >= c.has {
			c.credit -= c.has
			chosen = append(chosen, i)
		}
	}
	return chosen
}
