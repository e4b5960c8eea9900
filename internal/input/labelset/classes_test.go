package labelset

import (
	"fmt"
	"strings"
	"testing"
)

func TestClassChoice(t *testing.T) {
	for _, test := range []struct{ labels, positive, negative, want string }{
		{"1 0", "", "", "[0 1] [0 1] [true false]"},
		{"-1 1", "", "", "[-1 1] [0 1] [false true]"},
		{"10 9", "", "", "[9 10] [0 1] [true false]"},
		{"cat 9", "", "", "[9 cat] [0 1] [true false]"},
		{"1 0", "0.0", "", "[1 0] [0 1] [false true]"},
		{"1 0", "", "1", "[1 0] [0 1] [false true]"},
		{"a b c", "c", "a", "[a c] [0 2] [false true]"},
		{"a b c", "b", "", "[rest b] [0 1 2] [false true false]"},
		{"a b", "b", "rest", "[rest b] [0 1] [false true]"},
		{"a c", "b", "rest", "[rest b] [0 1] [false false]"},
		{"a b rest", "b", "rest", "[rest b] [1 2] [true false]"},
		{"a c", "b", "a", "[a b] [0] [false]"},
		{"0 0", "", "", "[0 1] [0 1] [false false]"},
		{"1 1", "", "", "[0 1] [0 1] [true true]"},
		{"2 10 a", "", "", `3 labels (2, 10, "a"); choose two with --positive and --negative`},
		{"a b c", "", "a", "there are 3 labels"},
		{"a b", "x", "", `the class "x" does not occur`},
		{"a b", "x", "y", "neither class"},
		{"0 1", "1", "1.0", `are both "1"`},
	} {
		chosen, err := TwoClasses(strings.Fields(test.labels), test.positive, test.negative)
		got := fmt.Sprint(chosen.Classes, chosen.Kept, chosen.Positive)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
