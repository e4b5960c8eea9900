package cascade

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// mix64 is a bijection that looks random: SplitMix64's last step.
func mix64(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// keyed is an index with the random key by which it is sorted. Equal keys go by tie, then by index.
type keyed struct {
	key        uint64
	tie, index uint32
}

// sortKeyed sorts the n entries that each gives, whose keys are spread evenly up to highest, and visits them in
// order. It calls each several times, so that it need hold only one of so many parts of them at a time.
func sortKeyed(n int, highest uint64, parts int, each func(func(keyed)), visit func(keyed)) {
	const perBucket = 4
	shift := max(0, bits.Len64(highest)-bits.Len(uint(n/perBucket)))
	ends := make([]uint32, highest>>shift+1) // These are the buckets' starts until the entries are in place.
	each(func(e keyed) { ends[e.key>>shift]++ })
	var entries []keyed
	for first, step := 0, (len(ends)+parts-1)/parts; first < len(ends); first += step {
		buckets, total := ends[first:min(first+step, len(ends))], uint32(0)
		for i, count := range buckets {
			buckets[i], total = total, total+count
		}
		entries = slices.Grow(entries[:0], int(total))[:total]
		each(func(e keyed) {
			if bucket := e.key>>shift - uint64(first); bucket < uint64(len(buckets)) {
				entries[buckets[bucket]] = e
				buckets[bucket]++
			}
		})
		start := uint32(0)
		for _, end := range buckets {
			slices.SortFunc(entries[start:end], func(a, b keyed) int {
				if a.key != b.key {
					return cmp.Compare(a.key, b.key)
				}
				return cmp.Or(cmp.Compare(a.tie, b.tie), cmp.Compare(a.index, b.index))
			})
			start = end
		}
		for _, e := range entries {
			visit(e)
		}
	}
}

// shuffle writes the number of each item. Checkpoints depend on this order.
func (ws *windowSpace) shuffle(numbers []byte, seed uint64) {
	const partTiles, mostParts = 1 << 18, 16
	each := func(yield func(keyed)) {
		for background := range ws.sizes {
			ws.eachTile(background, func(t tile) {
				key := mix64(mix64(seed+uint64(t.level)) + uint64(t.corner.Y)<<32 + uint64(t.corner.X))
				yield(keyed{key, uint32(t.level), uint32(t.item)})
			})
		}
	}
	next := uint32(0)
	sortKeyed(ws.tiles, 1<<64-1, min(ws.tiles/partTiles+1, mostParts), each, func(e keyed) {
		binary.LittleEndian.PutUint32(numbers[numberBytes*int(e.index):], next)
		next++
	})
}
