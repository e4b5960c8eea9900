package record

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// The fixture stands for the records that users keep: never write it anew.
func TestFormat1StillOpens(t *testing.T) {
	const path = "testdata/format1.json"
	r, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if r.Stop != "rounds" || r.Ranks != 3 || len(r.Rounds) != 5 || len(r.Workers) != 2 || r.Workers[1].Host != "node" ||
		r.Workers[0].Items+r.Workers[1].Items != r.Features || len(r.Slow) != 1 || r.Slow[0].From != 3 {
		t.Errorf("got %+v", r)
	}
	total, largest := r.Useful()
	if r.RanksPerHost != 3 || r.POP.LoadBalance != total/2/largest || r.POP.Parallel <= 0 || r.POP.Parallel >= 1 {
		t.Errorf("derived %d ranks a host and %+v", r.RanksPerHost, r.POP)
	}
	// Fields may be added, but none may be lost or renamed.
	file, errRead := os.ReadFile(path)
	again, err := r.Encode()
	if errRead != nil || err != nil {
		t.Fatal(errRead, err)
	}
	for line := range strings.Lines(string(file)) {
		if !strings.Contains(string(again), strings.Trim(line, " ,\n")) {
			t.Errorf("lost %s", line)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for file, want := range map[string]string{
		`{"format": 2, "workers": "changed"}`: "run record of format 2",
		`{"workers": [{}]}`:                   `"format" is missing`,
		`{"format": 1, "stumps": []}`:         `no "workers"`,
		`{"format": 1, "wall_s": "9"}`:        `"wall_s" cannot hold this string`,
		`{"format": 1, "wall`:                 "not valid JSON",
	} {
		if _, err := Decode([]byte(file)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}
