package cli

import (
	"slices"
	"testing"

	"github.com/gridboost/gridboost/sched/farm"
)

func TestParseSlowdown(t *testing.T) {
	for text, want := range map[string]farm.Slowdown{
		"1:3@10": {Rank: 1, Factor: 3, From: 10}, "2:1.5": {Rank: 2, Factor: 1.5, From: 1},
	} {
		if got, err := parseSlowdown(text); err != nil || got != want {
			t.Errorf("%q gives %+v and %v", text, got, err)
		}
	}
	for _, text := range []string{"", "1", "1:0.5", "-1:2", "1:NaN", "1:2@0", "1:2@"} {
		if _, err := parseSlowdown(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestParseSite(t *testing.T) {
	if s, err := parseSite("east=1-2, gpu*"); err != nil ||
		s.Name != "east" || !slices.Equal(s.Members, []string{"1-2", "gpu*"}) {
		t.Errorf("got %+v and %v", s, err)
	}
	for _, text := range []string{"east", "=1", "east=", "east=1,,2", "east=[a"} {
		if _, err := parseSite(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
