// Package families finds a family of image features by the name of one of its feature sets.
package families

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/haarpool"
	"github.com/gridboost/gridboost/boost/internal/lbppool"
	"github.com/gridboost/gridboost/boost/internal/search"
)

// registry has one line for each family.
var registry = []struct {
	sets    []string
	newPool func(set string, norm haar.Normalization, width, height int) (search.ImagePool, error)
}{
	{[]string{Default, "core", "all", "paper"}, haarpool.New},
	{[]string{"lbp"}, lbppool.New},
}

// Default is the feature set that an empty name stands for.
const Default = "basic"

// Sets lists the names of all feature sets.
func Sets() (sets []string) {
	for _, family := range registry {
		sets = append(sets, family.sets...)
	}
	return sets
}

// NewPool takes the set and the normalization as boost.Training does, with its defaults.
func NewPool(set string, norm haar.Normalization, width, height int) (search.ImagePool, error) {
	set = cmp.Or(set, Default)
	for _, family := range registry {
		if slices.Contains(family.sets, set) {
			return family.newPool(set, cmp.Or(norm, haar.Variance), width, height)
		}
	}
	return nil, fmt.Errorf("unknown feature set %q: choose one of %s", set, strings.Join(Sets(), ", "))
}
