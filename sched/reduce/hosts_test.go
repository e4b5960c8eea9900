package reduce

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/short"
	"github.com/gridboost/gridboost/sched"
)

// mockHost serves a file properly, unless it has a fault.
type mockHost struct {
	*httptest.Server
	address, name string
	fault         atomic.Pointer[http.HandlerFunc]
	served        atomic.Int64
}

func serving(data []byte, etag string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

func serve(t *testing.T, data []byte) *mockHost {
	h := &mockHost{}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if fault := h.fault.Load(); fault != nil {
			(*fault)(w, r)
		} else {
			serving(data, `"1"`)(w, r)
			h.served.Add(1)
		}
	}))
	t.Cleanup(h.Close)
	h.name = h.URL + "/x"
	h.address = strings.Replace(h.name, "//", "//user:secret@", 1) + "?key=secret"
	return h
}

// halfAnswer sends a proper head and half the body, and then hangs or ends.
func halfAnswer(data []byte, hang bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		serving(data, `"1"`)(whole, r)
		for _, name := range []string{"Content-Range", "ETag"} {
			w.Header().Set(name, whole.Header().Get(name))
		}
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		if w.(http.Flusher).Flush(); hang {
			<-r.Context().Done()
		}
	}
}

// faults maps what a message must say to the fault.
func faults(data []byte) map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"ignores range requests": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) },
		"Content-Range": func(w http.ResponseWriter, r *http.Request) {
			r.Header.Set("Range", "bytes=1-2")
			serving(data, `"1"`)(w, r)
		},
		"compresses": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			serving(data, `"1"`)(w, r)
		},
		"short body":    halfAnswer(data, false),
		"silent for":    halfAnswer(data, true),
		"404 Not Found": http.NotFound,
		"503 Service": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusServiceUnavailable)
		},
		"closed the connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	}
}

func hostTrial(timeout time.Duration, hosts ...*mockHost) trial {
	r := trial{source: Source{Files: make([][]string, 1), Timeout: timeout}, ranks: 2, passes: 4, chunkSize: 500}
	for _, h := range hosts {
		r.source.Files[0] = append(r.source.Files[0], h.address)
	}
	return r
}

func names(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) || strings.Contains(text, "secret") {
			t.Errorf("want %q, and no secret, in %q", part, text)
		}
	}
}

func TestFaultyHosts(t *testing.T) {
	data := noise(5, short.Or(5000, 20000))
	want := hostTrial(0, serve(t, data)).run(t)
	var group sync.WaitGroup // they mostly wait, so more run at once than t.Parallel would allow
	defer group.Wait()
	sideBySide := func(name string, test func(*testing.T)) { group.Go(func() { t.Run(name, test) }) }
	for cause, fault := range faults(data) {
		for _, pass := range []int{0, 1} {
			sideBySide(fmt.Sprint(cause, " after pass ", pass), func(t *testing.T) {
				run := func(others ...*mockHost) (ending, string) {
					bad := serve(t, data)
					r := hostTrial(time.Second, append([]*mockHost{bad}, others...)...)
					if r.afterPass = func(int) { bad.fault.Store(&fault) }; pass == 0 {
						r.afterPass(0)
					}
					if len(others) > 0 { // so that the faulty host is not passed over as slow
						slow := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
							time.Sleep(5 * time.Millisecond)
							serving(data, `"1"`)(w, r)
						})
						others[0].fault.Store(&slow)
					}
					return r.run(t), bad.name
				}
				e, name := run(serve(t, data))
				e.equals(t, want)
				names(t, e.warnings+fmt.Sprint(e.counts), name+": ", cause, "bytes_from")
				e, name = run()
				if names(t, fmt.Sprint(e.err), name+": ", cause); e.warnings != "" {
					t.Errorf("the error follows the warnings %q", e.warnings)
				}
			})
		}
	}
}

func TestAnotherFile(t *testing.T) {
	data := noise(6, 20000)
	good := serve(t, data)
	names(t, fmt.Sprint(hostTrial(0, good, serve(t, data[1:])).run(t).err), good.name, "20000 and 19999 bytes")
	names(t, fmt.Sprint(hostTrial(0, good, serve(t, noise(7, 20000))).run(t).err), good.name, "content differs")

	r, replaced := hostTrial(0, good), serving(noise(7, 20000), `"2"`)
	r.afterPass = func(int) { good.fault.Store(&replaced) }
	names(t, fmt.Sprint(r.run(t).err), good.name, "has changed during the run")
}

func openStore(t *testing.T, hosts ...*mockHost) *Store {
	store, err := newStore(t.Context(), hostTrial(time.Minute, hosts...).source)
	if err == nil {
		err = store.describeFiles()
	}
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestHostsThatComeBack(t *testing.T) {
	data, down := noise(8, 2000), faults(nil)["503 Service"]
	steady, late, other := serve(t, data), serve(t, data), serve(t, noise(9, 2000))
	late.fault.Store(&down)
	other.fault.Store(&down)
	store, warned := openStore(t, late, other, steady), ""
	late.fault.Store(nil)
	other.fault.Store(nil)
	got := make([]byte, 100)
	for late.served.Load() < 10 || !strings.Contains(warned, other.name+": its content differs") {
		if err := store.ReadAt(got, 0, 700); err != nil || !bytes.Equal(got, data[700:800]) {
			t.Fatalf("read %v: %v", got, err)
		}
		warned += fmt.Sprint(store.warnings())
	}
}

func TestALoneHostIsRetried(t *testing.T) {
	data := noise(10, 20000)
	h, requests := serve(t, data), atomic.Int64{}
	want := hostTrial(0, h).run(t)
	flaky := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%7 == 1 {
			halfAnswer(data, false)(w, r)
		} else {
			serving(data, `"1"`)(w, r)
		}
	})
	h.fault.Store(&flaky)
	hostTrial(0, h).run(t).equals(t, want)
}

func TestRequestsFollowBandwidths(t *testing.T) {
	copies := []string{"http://fast/x", "http://slow/x", "http://crawling/x"}
	store, err := newStore(t.Context(), Source{Files: [][]string{copies}})
	if err != nil {
		t.Fatal(err)
	}
	took := map[string]time.Duration{copies[0]: time.Second, copies[1]: 3 * time.Second, copies[2]: time.Minute}
	requests := map[string]int{}
	for _, c := range store.copies[0] {
		store.record(c, 1000, took[c.name], nil)
	}
	for range 401 {
		c, _ := store.choose(0, 0, 1000)
		store.record(c, 1000, took[c.name], nil)
		requests[c.name]++
	}
	if slow := requests["http://slow/x"]; slow < 99 || slow > 101 || requests["http://crawling/x"] != 1 {
		t.Errorf("want 300, 100 and 1; got %v", requests)
	}
}

func TestHintedChunksAreFetchedEarlyAndOnce(t *testing.T) {
	data := noise(11, 2000)
	h := serve(t, data)
	store := openStore(t, h)
	chunks, _ := newIndex([]Extent{{Size: 2000, ChunkSize: 100}}, store.files)
	f, items := newFeed(store, chunks, 1), sched.Spans{{From: 3, To: 18}}
	read := func() int64 { return store.counts()["bytes_from "+h.URL+"/"] }
	for f.hint(items); read() < int64(100*f.window); {
		time.Sleep(time.Millisecond)
	}
	f.begin(items)
	seen, buffers := map[int]bool{}, map[*byte]bool{}
	for next := f.next(nil); next != nil; next = f.next(next) {
		seen[next.chunk.Number], buffers[&next.data[0]] = bytes.Equal(next.data, data[next.chunk.Offset:][:100]), true
	}
	if len(seen) != 15 || strings.Contains(fmt.Sprint(seen), "false") || read() != 1500 || len(buffers) > f.window+1 {
		t.Errorf("%d bytes in %d buffers gave %v", read(), len(buffers), seen)
	}
}
