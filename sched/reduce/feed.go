package reduce

import (
	"slices"
	"sync"

	"github.com/gridboost/gridboost/sched"
)

// feed hands the chunks of a request to the threads. A local chunk is read by the thread that
// folds it, so that it is in that core's cache. Remote ones are fetched ahead, and handed out as
// they arrive.
type feed struct {
	store *Store
	index *index
	// window is how many chunks are fetched ahead, or 0.
	window int

	mutex      sync.Mutex
	arrived    sync.Cond
	wanted     sched.Spans // the chunks of this request that are not yet being read
	hinted     sched.Spans // the chunks of later requests that are not yet being read
	current    []*fetch    // the fetches for this request
	prefetched []*fetch    // the fetches for later requests
	spare      [][]byte
}

// fetch is a chunk on its way.
type fetch struct {
	chunk Chunk
	data  []byte
	done  bool
	err   error
}

func newFeed(store *Store, index *index, threads int) *feed {
	const fewest, most, aheadBytes = 2, 8, 16 << 20
	f := &feed{store: store, index: index}
	if f.arrived.L = &f.mutex; store.remote() {
		f.window = threads + min(max(fewest, aheadBytes/index.chunk(0).Size), most)
	}
	return f
}

// begin starts a request.
func (f *feed) begin(items sched.Spans) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.wanted, f.current = slices.Clone(items), nil
	f.hinted, _ = f.hinted.Without(items.Sorted())
	f.prefetched = slices.DeleteFunc(f.prefetched, func(e *fetch) bool {
		rest, found := f.wanted.Without(sched.Spans{{From: e.chunk.Number, To: e.chunk.Number + 1}})
		if len(found) > 0 {
			f.wanted, f.current = rest, append(f.current, e)
		}
		return len(found) > 0
	})
	f.fill()
}

func (f *feed) hint(items sched.Spans) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.window > 0 {
		f.hinted = append(f.hinted, items...)
		f.fill()
	}
}

// forget drops the hints that no request has followed.
func (f *feed) forget() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.hinted, f.prefetched = nil, nil
}

// abandon ends the request for all threads.
func (f *feed) abandon() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.wanted, f.current = nil, nil
	f.arrived.Broadcast()
}

// fill starts fetches until the window is full, those of this request first.
func (f *feed) fill() {
	for len(f.wanted) > 0 && len(f.current) < f.window {
		f.current = append(f.current, f.start(&f.wanted))
	}
	for len(f.hinted) > 0 && len(f.current)+len(f.prefetched) < f.window {
		f.prefetched = append(f.prefetched, f.start(&f.hinted))
	}
}

// take removes the first chunk from a list, and finds it a buffer.
func (f *feed) take(from *sched.Spans) *fetch {
	var first sched.Spans
	first, *from = from.Cut(1)
	next := &fetch{chunk: f.index.chunk(first[0].From)}
	if last := len(f.spare) - 1; last >= 0 {
		next.data, f.spare = f.spare[last], f.spare[:last]
	}
	if size := next.chunk.Size; cap(next.data) < size {
		next.data = make([]byte, (size+63)&^63) // Go aligns allocations of such sizes.
	}
	next.data = next.data[:next.chunk.Size]
	return next
}

func (f *feed) start(from *sched.Spans) *fetch {
	next := f.take(from)
	go func() {
		err := f.store.ReadAt(next.data, next.chunk.File, next.chunk.Offset)
		f.mutex.Lock()
		defer f.mutex.Unlock()
		next.done, next.err = true, err
		f.arrived.Broadcast()
	}()
	return next
}

// next takes back a thread's last chunk, if any, and returns another, or nil at the request's end.
func (f *feed) next(last *fetch) *fetch {
	next := f.exchange(last)
	if next != nil && !next.done {
		next.err = f.store.ReadAt(next.data, next.chunk.File, next.chunk.Offset)
	}
	return next
}

func (f *feed) exchange(last *fetch) *fetch {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if last != nil {
		f.spare = append(f.spare, last.data)
	}
	if f.window == 0 && len(f.wanted) > 0 {
		return f.take(&f.wanted)
	}
	for ; len(f.current) > 0; f.arrived.Wait() {
		if i := slices.IndexFunc(f.current, func(c *fetch) bool { return c.done }); i >= 0 {
			next := f.current[i]
			f.current = slices.Delete(f.current, i, i+1)
			f.fill()
			return next
		}
	}
	return nil
}
