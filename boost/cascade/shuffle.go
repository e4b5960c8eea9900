package cascade

import (
	"cmp"
	"encoding/binary"
	"math"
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

func (a keyed) compare(b keyed) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return cmp.Or(cmp.Compare(a.tie, b.tie), cmp.Compare(a.index, b.index))
}

// sortKeyed sorts the n entries that each gives, whose keys are spread evenly up to highest, and visits them in
// order. It calls each several times, so that it need hold only one of so many parts of them at a time.
// Entries come in batches, whose tight loops let the processor wait for several cache misses at once.
func sortKeyed(n int, highest uint64, parts int, each func(take func([]keyed)), visit func([]keyed)) {
	const perBucket = 4
	shift := max(0, bits.Len64(highest)-bits.Len(uint(n/perBucket)))
	ends := make([]uint32, highest>>shift+1) // These are the buckets' starts until the entries are in place.
	each(func(batch []keyed) {
		for _, e := range batch {
			ends[e.key>>shift]++
		}
	})
	var entries, picked []keyed
	for first, step := 0, (len(ends)+parts-1)/parts; first < len(ends); first += step {
		buckets, total := ends[first:min(first+step, len(ends))], uint32(0)
		for i, count := range buckets {
			buckets[i], total = total, total+count
		}
		entries = slices.Grow(entries[:0], int(total))[:total]
		each(func(batch []keyed) {
			picked = slices.Grow(picked[:0], len(batch))[:len(batch)]
			count := 0
			for _, e := range batch {
				if picked[count] = e; e.key>>shift-uint64(first) < uint64(len(buckets)) {
					count++
				}
			}
			for _, e := range picked[:count] {
				end := &buckets[e.key>>shift-uint64(first)]
				entries[*end] = e
				*end++
			}
		})
		start := uint32(0)
		for _, end := range buckets {
			slices.SortFunc(entries[start:end], keyed.compare)
			start = end
		}
		visit(entries)
	}
}

// shuffle writes the number of each item. Checkpoints depend on this order.
func (ws *windowSpace) shuffle(numbers []byte, seed uint64) {
	const partTiles, mostParts = 1 << 19, 16
	next := uint32(0)
	each := func(take func([]keyed)) { ws.eachKey(seed, take) }
	sortKeyed(ws.tiles, math.MaxUint64, min(ws.tiles/partTiles+1, mostParts), each, func(sorted []keyed) {
		for _, e := range sorted {
			binary.LittleEndian.PutUint32(numbers[numberBytes*int(e.index):], next)
			next++
		}
	})
}

// eachKey gives the key of every item, in batches. It repeats the loops of eachTile, which is too slow for this.
func (ws *windowSpace) eachKey(seed uint64, take func([]keyed)) {
	const batchKeys = 1024
	var batch []keyed
	item, level := uint32(0), uint32(0)
	for _, full := range ws.sizes {
		for size := range levelsOf(full, ws.window) {
			twin, last := uint32(ws.levels)+level, size.Sub(ws.window)
			levelKey, twinKey := mix64(seed+uint64(level)), mix64(seed+uint64(twin))
			for y := 0; y <= last.Y; y += tileHeight {
				for x := 0; x <= last.X; x += tileWidth {
					corner := uint64(y)<<32 + uint64(x)
					batch = append(batch, keyed{mix64(levelKey + corner), level, item})
					if item++; ws.mirror {
						batch = append(batch, keyed{mix64(twinKey + corner), twin, item})
						item++
					}
				}
			}
			level++
		}
		if len(batch) >= batchKeys {
			take(batch)
			batch = batch[:0]
		}
	}
	take(batch)
}
