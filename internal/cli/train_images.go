package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/input/imageset"
)

func (t *trainer) loadImages(progress *progress) (*boost.Examples, error) {
	set, err := t.loadTwoClasses()
	if err != nil {
		return nil, err
	}
	switch t.warn(set.Warnings...); {
	case t.examples > set.Len():
		return nil, tooFewExamples(t.examples, set)
	case t.examples > 0:
		set = evenSubset(set, t.examples)
	}
	t.set, progress.data = set, describeImages(set)
	return &boost.Examples{Images: imagesOf(set), Positive: set.Positive, Classes: set.Classes}, nil
}

func (t *trainer) loadTwoClasses() (*imageset.Set, error) {
	set, err := t.data.loadLabelled()
	if err != nil {
		return nil, err
	}
	for class, positive := range []bool{false, true} {
		if !slices.Contains(set.Positive, !positive) {
			return nil, fmt.Errorf("%s: all %d examples are of class %q, and training needs two classes",
				cmp.Or(t.data.Labels, t.data.Data, t.data.Pos), set.Len(), set.Classes[class])
		}
	}
	return set, nil
}

func describeImages(set *imageset.Set) string {
	positives := 0
	for _, positive := range set.Positive {
		if positive {
			positives++
		}
	}
	return fmt.Sprintf("%d images of %dx%d: %d of class %q against %d of class %q",
		set.Len(), set.Width, set.Height, positives, set.Classes[1], set.Len()-positives, set.Classes[0])
}
