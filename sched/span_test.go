package sched

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func itemsOf(spans Spans) (items []int) {
	for _, span := range spans {
		for item := span.From; item < span.To; item++ {
			items = append(items, item)
		}
	}
	return items
}

func randomSpans(random *rand.Rand) (spans Spans) {
	for at := random.IntN(5); at < 60; at += random.IntN(6) {
		spans = append(spans, Span{at, at + 1 + random.IntN(9)})
		at = spans[len(spans)-1].To
	}
	random.Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
	return spans
}

func TestSpansAgreeWithListsOfItems(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		spans, other := randomSpans(random), randomSpans(random).Sorted()
		items, others := itemsOf(spans), itemsOf(other)
		n := random.IntN(len(items) + 3)
		head, rest := spans.Cut(n)
		if n = min(n, len(items)); !slices.Equal(itemsOf(head), items[:n]) || !slices.Equal(itemsOf(rest), items[n:]) {
			t.Fatalf("%v cut at %d is %v and %v", spans, n, head, rest)
		}
		kept, removed := spans.Without(other)
		shared := func(item int) bool { return slices.Contains(others, item) }
		if !slices.Equal(itemsOf(kept), slices.DeleteFunc(slices.Clone(items), shared)) ||
			!slices.Equal(itemsOf(removed), slices.DeleteFunc(items, func(item int) bool { return !shared(item) })) {
			t.Fatalf("%v without %v is %v and %v", spans, other, kept, removed)
		}
	}
}
