package annotated

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridboost/gridboost/internal/sys/plural"
)

var errNoClasses = errors.New("it has no classes, so leave out --class")

func (c class) String() string { return norm.NFC.String(cmp.Or(c.name, c.number)) }

// isOfEveryClass is true of a region that is to be ignored and has no label.
func (b *box) isOfEveryClass() bool { return b.ignored && b.class == class{} }

// keepClass drops the boxes of other classes, and returns the name of the one that is kept.
func keepClass(photos []*photo, wanted string) (string, error) {
	counts, numbered := map[string]int{}, map[string]string{}
	for _, p := range photos {
		for _, b := range p.boxes {
			if b.isOfEveryClass() {
				continue
			}
			counts[b.class.String()]++
			numbered[b.class.number] = b.class.String()
		}
	}
	names := slices.Sorted(maps.Keys(counts))
	var choices []string
	for _, name := range names {
		choices = append(choices, fmt.Sprintf("%s (%d)", cmp.Or(name, "no name"), counts[name]))
	}
	listed := plural.List(choices, mostListed, ", ")
	wanted = norm.NFC.String(wanted)
	alike := filter(names, func(name string) bool { return strings.EqualFold(name, wanted) })
	switch {
	case len(names) == 0:
		return "", nil
	case wanted == "" && len(names) == 1:
		return names[0], nil
	case wanted == "":
		return "", fmt.Errorf("it has boxes of %d classes; choose one with --class: %s", len(names), listed)
	case counts[wanted] > 0:
	case len(alike) == 1:
		wanted = alike[0]
	case numbered[wanted] != "":
		wanted = numbered[wanted]
	case len(names) == 1 && names[0] == "":
		return "", errNoClasses
	default:
		return "", fmt.Errorf("no box is of the class %q; there are %s", wanted, listed)
	}
	for _, p := range photos {
		p.boxes = slices.DeleteFunc(p.boxes, func(b box) bool {
			return b.class.String() != wanted && !b.isOfEveryClass()
		})
	}
	return wanted, nil
}
