package reduce

import (
	"fmt"
	"testing"
)

// Checkpoints hold these hashes and results, so their bytes must never change.
func TestCheckpointEncodings(t *testing.T) {
	index := []Extent{{File: 1, Offset: 2, Size: 3, ChunkSize: 4}}
	store := Store{files: []File{{Name: "x", Size: 5, Sample: "abc"}}}
	var p partial
	p.reset(Pass{Sums: 1, Others: 1})
	p.add(new(tally), []float64{1.5, -2})
	for got, want := range map[string]string{
		fingerprint(index):  "aa1ff116959a2bab533a759da4b32064a6915175a2d2cc4e2ba51eb3bb2f4160",
		store.Fingerprint(): "916d44a739c687ed73d7370fa7c3b63e152ffe6ee79f065a9e5430d41b4b079d",

		fmt.Sprintf("%x", p.encode(1, []string{"b", "a"})): "010000000100000001000000" +
			"000000000000f83f" + "00000000000000c0" + "610a62",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
