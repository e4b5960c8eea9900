package reduce

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/sys/urltext"
)

func (h *mockHost) answer(handler http.HandlerFunc) { h.fault.Store(&handler) }

func TestSecretsStayOutOfMessages(t *testing.T) {
	for _, address := range []string{
		"http://u:secret@h/x", "http://secret@h/x", "https://h/x?secret", "http://h:80/x?a=b@secret",
		"ftp://u:secret@h/x", "http://u:secret%@h/x", "http://u:secret/@h/x", "http://u:/secret@h/x",
		"http://u:secret#@h/x", "http://u:12?secret@h/x", "http://u:a@secret@h/x", "http://u:secret@h/a@b?secret@",
		"http://h/x,http://u:secret@h/x",
	} {
		_, err := newRemoteFile(nil, address, 0, map[string]*pause{})
		names(t, fmt.Sprint(urltext.Redact(address), err), "://")
		names(t, urltext.RedactAll("open "+address+": no such file"), "open ", ": no such file")
	}
}

func TestAtSignsAfterTheHost(t *testing.T) {
	h := serve(t, noise(1, 100))
	h.address = strings.Replace(h.address, "/x", "/sets@v2/x", 1) + "&by=a@b"
	if name := openStore(t, h).files[0].Name; name != h.URL+"/sets@v2/x" {
		t.Errorf("the file is named %s", name)
	}
}

func TestRedirectsKeepSecretsWithTheirServer(t *testing.T) {
	data := noise(2, 100)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Referer() != "" || r.Header.Get("Authorization") != "" || r.URL.RawQuery != "" {
			t.Errorf("the mirror got %v with %v", r.URL, r.Header)
		}
		serving(data, `"1"`)(w, r)
	}))
	defer mirror.Close()
	h := serve(t, data) // It wants the password in both of its steps.
	h.answer(func(w http.ResponseWriter, r *http.Request) {
		next := map[string]string{"/x": h.URL + "/moved", "/moved": mirror.URL + "/x"}
		http.Redirect(w, r, next[r.URL.Path], http.StatusFound)
	})
	openStore(t, h)

	for location, want := range map[string]string{"/x?secret": "more than 10 times", "/%zz?secret": "invalid URL"} {
		h.answer(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", location)
			w.WriteHeader(http.StatusFound)
		})
		names(t, fmt.Sprint(hostTrial(0, h).run(t).err), want)
	}
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	const sent = "Sun, 06 Nov 1994 08:49:37 GMT"
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-3": 0, "120": 2 * time.Minute, "99999999999999999999": (1<<32 - 1) * time.Second,
		"Sun, 06 Nov 1994 08:50:37 GMT": time.Minute, "Sunday, 06-Nov-94 08:49:39 GMT": 2 * time.Second,
	} {
		if got := retryAfter(http.Header{"Retry-After": {value}, "Date": {sent}}, time.Now()); got != want {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}

func TestAPauseIsWaitedFor(t *testing.T) {
	for pass, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		t.Run(fmt.Sprint(status, " after pass ", pass), func(t *testing.T) {
			t.Parallel()
			data := noise(3, 500) // This is one chunk, so no two requests are under way together.
			h := serve(t, data)
			r := hostTrial(900*time.Millisecond, h)
			want := r.run(t)
			var refused atomic.Pointer[time.Time]
			busy := func(w http.ResponseWriter, r *http.Request) {
				if now := time.Now(); refused.CompareAndSwap(nil, &now) {
					w.Header().Set("Retry-After", "1")
					w.WriteHeader(status)
					return
				} else if waited := time.Since(*refused.Load()); waited < time.Second {
					t.Errorf("a request came after %v", waited)
				}
				serving(data, `"1"`)(w, r)
			}
			if r.afterPass = func(int) { h.answer(busy) }; pass == 0 {
				r.afterPass(0)
			}
			if r.run(t).equals(t, want); refused.Load() == nil {
				t.Error("no request was refused")
			}
		})
	}
}

func TestPausesAreLimited(t *testing.T) {
	h, requests := serve(t, nil), atomic.Int64{}
	h.answer(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if names(t, fmt.Sprint(hostTrial(0, h).run(t).err), "1h0m0s, over the limit of 5m"); requests.Load() != 1 {
		t.Errorf("the host was asked %d times", requests.Load())
	}

	var p pause
	busy := &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"1"}}}
	for count := 1; count <= mostPauses+1; count++ {
		p.until = time.Time{}
		if err, _ := errors.AsType[pausedError](p.observe(busy)); err.resume.IsZero() != (count > mostPauses) {
			t.Errorf("pause %d: %v, until %v", count, err, err.resume)
		}
	}
}
