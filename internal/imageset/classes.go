package imageset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	restClass       = "rest"
	maxListedLabels = 12
)

// selection is the examples to load and their classes.
type selection struct {
	kept     []int  // ascending indices in the source
	positive []bool // for each of kept; nil when unlabelled
	classes  [2]string
	dropped  int
}

func selectAll(count int) selection {
	kept := make([]int, count)
	for i := range kept {
		kept[i] = i
	}
	return selection{kept: kept}
}

// selectClasses reduces labels to two classes; an empty name is one left open.
func selectClasses(labels []string, positive, negative string) (selection, error) {
	distinct := distinctLabels(labels)
	positive, negative = matchLabel(positive, distinct), matchLabel(negative, distinct)
	againstRest := negative == restClass && !slices.Contains(distinct, restClass)
	if positive == "" || negative == "" {
		var err error
		if againstRest {
			negative = ""
		}
		if positive, negative, err = completeClasses(distinct, positive, negative); err != nil {
			return selection{}, err
		}
		againstRest = negative == restClass
	}
	if positive == negative {
		return selection{}, fmt.Errorf("the positive and the negative class are both %q; choose two with --positive and --negative", positive)
	}
	chosen := selection{classes: [2]string{negative, positive}}
	for i, label := range labels {
		if label == positive || label == negative || againstRest {
			chosen.kept = append(chosen.kept, i)
			chosen.positive = append(chosen.positive, label == positive)
		}
	}
	if len(chosen.kept) == 0 {
		return selection{}, fmt.Errorf("neither class %q nor class %q occurs; the labels are %s", positive, negative, listLabels(distinct))
	}
	chosen.dropped = len(labels) - len(chosen.kept)
	return chosen, nil
}

// completeClasses names the classes when at most one was given.
func completeClasses(distinct []string, positive, negative string) (string, string, error) {
	given := cmp.Or(positive, negative)
	if given != "" && !slices.Contains(distinct, given) {
		return "", "", fmt.Errorf("the class %q does not occur; the labels are %s", given, listLabels(distinct))
	}
	others := slices.DeleteFunc(slices.Clone(distinct), func(label string) bool { return label == given })
	switch {
	case positive != "" && len(others) == 1:
		return positive, others[0], nil
	case positive != "":
		return positive, restClass, nil
	case len(distinct) > 2:
		return "", "", fmt.Errorf("there are %d labels (%s); choose two with --positive and --negative, or one against the rest with --positive alone", len(distinct), listLabels(distinct))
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

// matchLabel returns the label that name spells, or name if there is none.
func matchLabel(name string, distinct []string) string {
	wanted, err := canonicalLabel(name)
	if err != nil || slices.Contains(distinct, name) {
		return name
	}
	for _, label := range distinct {
		if spelled, err := canonicalLabel(label); err == nil && spelled == wanted {
			return label
		}
	}
	return name
}

// distinctLabels returns numbers in numeric order, then names in byte order.
func distinctLabels(labels []string) []string {
	seen := map[string]bool{}
	for _, label := range labels {
		seen[label] = true
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b string) int {
		valueA, numericA := labelValue(a)
		valueB, numericB := labelValue(b)
		switch {
		case numericA && numericB:
			return cmp.Or(cmp.Compare(valueA, valueB), strings.Compare(a, b))
		case numericA:
			return -1
		case numericB:
			return 1
		}
		return strings.Compare(a, b)
	})
}

func listLabels(distinct []string) string {
	var listed []string
	for _, label := range distinct[:min(len(distinct), maxListedLabels)] {
		if _, isNumber := labelValue(label); !isNumber {
			label = strconv.Quote(fmt.Sprintf("%.40s", label))
		}
		listed = append(listed, label)
	}
	if len(distinct) > maxListedLabels {
		listed = append(listed, "...")
	}
	return strings.Join(listed, ", ")
}
