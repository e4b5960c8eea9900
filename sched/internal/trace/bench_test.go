package trace

import (
	"io"
	"testing"
)

func BenchmarkAdd(b *testing.B) {
	timeline, now := NewTimeline(mostPerRank), 0.0
	for b.Loop() {
		now += 1e-5
		timeline.Add(now, now/2, now/4, Label{Items: 1})
	}
}

// BenchmarkWrite writes a rank whose timeline is full.
func BenchmarkWrite(b *testing.B) {
	job := Job{Ranks: []Rank{{Timeline: NewTimeline(mostPerRank)}}}
	for i := range mostPerRank {
		now := float64(i+1) * 1e-4
		job.Ranks[0].Timeline.Add(now, now/2, now/4, Label{Items: 1})
	}
	for b.Loop() {
		if err := job.Write(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
