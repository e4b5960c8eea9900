package labelset

import (
	"cmp"
	"fmt"
	"slices"
)

const restClass = "rest"

// Selection is the examples to load and their classes.
type Selection struct {
	Kept     []int     // ascending indices of the examples
	Positive []bool    // for each of Kept; nil when unlabelled
	Classes  [2]string // negative, positive
	Dropped  int
}

// All selects every example, without classes.
func All(count int) Selection {
	kept := make([]int, count)
	for i := range kept {
		kept[i] = i
	}
	return Selection{Kept: kept}
}

// TwoClasses reduces labels to two classes; an empty name is one left open.
func TwoClasses(labels []string, positive, negative string) (Selection, error) {
	distinct := Distinct(labels)
	positive, negative = Match(positive, distinct), Match(negative, distinct)
	againstRest := negative == restClass && !slices.Contains(distinct, restClass)
	if positive == "" || negative == "" {
		var err error
		if againstRest {
			negative = ""
		}
		if positive, negative, err = completeClasses(distinct, positive, negative); err != nil {
			return Selection{}, err
		}
		againstRest = negative == restClass
	}
	if positive == negative {
		return Selection{}, fmt.Errorf("the positive and the negative class are both %q; "+
			"choose two with --positive and --negative", positive)
	}
	chosen := Selection{Classes: [2]string{negative, positive}}
	for i, label := range labels {
		if label == positive || label == negative || againstRest {
			chosen.Kept = append(chosen.Kept, i)
			chosen.Positive = append(chosen.Positive, label == positive)
		}
	}
	if len(chosen.Kept) == 0 {
		return Selection{}, fmt.Errorf("neither class %q nor class %q occurs; the labels are %s",
			positive, negative, List(distinct))
	}
	chosen.Dropped = len(labels) - len(chosen.Kept)
	return chosen, nil
}

// completeClasses names the classes when at most one was given.
func completeClasses(distinct []string, positive, negative string) (string, string, error) {
	given := cmp.Or(positive, negative)
	if given != "" && !slices.Contains(distinct, given) {
		return "", "", fmt.Errorf("the class %q does not occur; the labels are %s", given, List(distinct))
	}
	others := slices.DeleteFunc(slices.Clone(distinct), func(label string) bool { return label == given })
	switch {
	case positive != "" && len(others) == 1:
		return positive, others[0], nil
	case positive != "":
		return positive, restClass, nil
	case len(distinct) > 2:
		return "", "", fmt.Errorf("there are %d labels (%s); choose two with --positive and --negative, "+
			"or one against the rest with --positive alone", len(distinct), List(distinct))
	case negative != "" && len(others) == 1:
		return others[0], negative, nil
	case len(distinct) == 2:
		return distinct[1], distinct[0], nil
	}
	// One class only. Whether that will do is for the caller to say.
	switch only := distinct[0]; {
	case only == "1" && negative == "":
		return "1", "0", nil
	case only == "1":
		return "0", "1", nil
	case only == "0" || only == "-1" || only == restClass || negative != "":
		return "1", only, nil
	default:
		return only, restClass, nil
	}
}
