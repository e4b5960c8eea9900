package taskqueue

import (
	"math"
	"math/big"
	"reflect"
	"testing"
)

func TestFingerprintsFollowOnlyTheContent(t *testing.T) {
	type before struct {
		A int
		B []string
	}
	type after struct {
		Added  float64
		B      []string
		A      int
		hidden int
	}
	// Values are to have the same fingerprint exactly if they are in the same line.
	lines := [][]any{
		{before{1, []string{"x"}}, &after{A: 1, B: []string{"x"}, hidden: 5}},
		{before{2, []string{"x"}}}, {after{A: 1, B: []string{"x"}, Added: 1}},
		{[]string{"a", "b"}}, {[]string{"b", "a"}}, {[]string{"a\nb"}},
		{[][]int{{1}, {2}}}, {[][]int{{1, 2}}}, {[]byte{1}}, {[]byte{2}},
		{map[int]int{1: 2, 3: 4, 5: 6}, map[int]int{5: 6, 3: 4, 1: 2}}, {map[int]int{1: 4, 3: 2, 5: 6}},
		{math.NaN()}, {math.Inf(1)}, {1.5}, {math.Nextafter(1.5, 2)},
		{big.NewInt(5), *big.NewInt(5)}, {big.NewInt(6)}, {nil, (*int)(nil)},
	}
	lineOf := map[string]int{}
	for line, values := range lines {
		for i, value := range values {
			hash, err := Fingerprint(reflect.ValueOf(value))
			if other, seen := lineOf[hash]; err != nil || seen != (i > 0) || seen && other != line {
				t.Errorf("%#v: seen before is %v, in line %d: %v", value, seen, other, err)
			}
			lineOf[hash] = line
		}
	}
}
