package jsonout

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"
)

type inner struct {
	Name  string  `json:"name"`
	Share float32 `json:"share"`
}

type outer struct {
	inner
	Rows    [][]float64      `json:"rows"`
	Box     [2]int           `json:"box"`
	Best    *inner           `json:"best"`
	Counts  map[string]int64 `json:"counts,omitempty"`
	Lost    []int            `json:"lost,omitempty"`
	Kinds   []string         `json:"kinds,omitzero"`
	Started time.Time        `json:"started,omitzero"`
	Hidden  int              `json:"-"`
}

func written(t *testing.T, value outer) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, &value); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestOrdinaryValuesAreAsInTheStandardLibrary(t *testing.T) {
	for _, value := range []outer{
		{Rows: [][]float64{}, Lost: []int{}, Kinds: []string{}},
		{inner{"a\"\né", 0.1}, [][]float64{{1e-9, 1e21}, {-2}}, [2]int{3, 4}, &inner{},
			map[string]int64{"b": 1, "a": 2}, []int{1}, nil, time.Unix(1, 0), 5},
	} {
		want, err := json.Marshal(value)
		if got := written(t, value); err != nil || got != string(want)+"\n" {
			t.Errorf("got %s, want %s (%v)", got, want, err)
		}
	}
}

func TestNilListsAndNumbersThatAreNotFinite(t *testing.T) {
	got := written(t, outer{inner: inner{"a<b", float32(math.NaN())}, Rows: [][]float64{nil, {math.Inf(-1), 1}}})
	if want := `{"name":"a<b","share":null,"rows":[[],[null,1]],"box":[0,0],"best":null}` + "\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNamesKeepTheirBytes(t *testing.T) {
	var got strings.Builder
	if err := Write(&got, "r\xf6\"é"); err != nil || got.String() != `"r\udcf6\u0022é"`+"\n" {
		t.Errorf("got %s (%v)", &got, err)
	}
}
