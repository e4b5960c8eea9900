package sched

import "slices"

// This file has the rules that hff adds when each span is a process: see Config.Processes.

// joinedParts limits a joined fragment to this fraction of the ideal time. Joining up to the ideal time itself
// would leave nothing small to make up for a wrong prediction.
const joinedParts = 8

// splitSpans returns the same items in spans of at most size.
func splitSpans(spans Spans, size int) (cut Spans) {
	for _, s := range spans {
		for from := s.From; from < s.To; from += size {
			cut = append(cut, Span{from, from + min(size, s.To-from)})
		}
	}
	return cut
}

// untimedBatch is how many chunks a worker gets at once. Its slots wait for each other at
// the end of a batch, so batches start large. They shrink to let the workers end together.
func untimedBatch(chunks, slots, allSlots int) int {
	switch slots {
	case 1:
		return 1
	case allSlots:
		return chunks
	}
	return max(slots, chunks*slots/(2*allSlots))
}

// timedBatch is a chunk for each slot, and then as many as keep the slots busy beside the
// heaviest, within the worker's share of the seconds that are left.
func timedBatch(pending []timedChunk, left float64, slots, allSlots int) (batch int) {
	if slots > 1 && slots == allSlots {
		return len(pending)
	}
	spare := float64(slots) * min(pending[0].seconds, left/float64(allSlots))
	for ; batch < len(pending) && (batch < slots || slots > 1 && pending[batch].seconds <= spare); batch++ {
		spare -= pending[batch].seconds
	}
	return batch
}

// evenParts raises a number of parts to one that divides the items, if one is near.
// The parts then end where those of a partition made beforehand do.
func evenParts(items, parts int) int {
	for n := parts; n < 2*parts; n++ {
		if items%n == 0 {
			return n
		}
	}
	return parts
}

// joinLight makes one span, and so one process, of neighbours that stay within the limit together.
func joinLight(fragments []fragment, limit float64) (joined []fragment) {
	slices.SortFunc(fragments, func(a, b fragment) int { return a.From - b.From })
	for _, f := range fragments {
		if last := len(joined) - 1; last >= 0 && joined[last].To == f.From && joined[last].seconds+f.seconds <= limit {
			joined[last].To, joined[last].seconds = f.To, joined[last].seconds+f.seconds
		} else {
			joined = append(joined, f)
		}
	}
	return joined
}
