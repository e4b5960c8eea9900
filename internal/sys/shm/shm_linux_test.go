package shm

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func directories(t *testing.T) (first, second *Directory) {
	t.Helper()
	first, err := Create()
	if err == nil {
		second, err = Open(first.Address)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(first.Close)
	t.Cleanup(second.Close)
	return first, second
}

func value(name, content string, builds *atomic.Int32) Value {
	return Value{
		Name: name, Size: len(content), Patience: time.Minute,
		Fill:  func(memory []byte) error { builds.Add(1); copy(memory, content); return nil },
		Pause: func() error { time.Sleep(time.Millisecond); return nil },
	}
}

func obtain(t *testing.T, d *Directory, v Value, want string) *Segment {
	t.Helper()
	s, err := d.Obtain(v)
	if err != nil || !bytes.Equal(s.Bytes, []byte(want)) {
		t.Errorf("%s: got %v, and the error %v", v.Name, s, err)
	}
	return s
}

func TestAValueIsBuiltOnceAndOutlivesItsBuilder(t *testing.T) {
	first, second := directories(t)
	var builds atomic.Int32
	var group sync.WaitGroup
	segments := make([]*Segment, 8)
	for i := range segments {
		d := []*Directory{first, second}[i%2]
		group.Go(func() { segments[i] = obtain(t, d, value("a", "one", &builds), "one") })
	}
	group.Wait()
	late := obtain(t, second, value("a", "one", &builds), "one")
	for _, s := range segments {
		s.Close()
	}
	if builds.Load() != 1 || string(late.Bytes) != "one" {
		t.Errorf("%d builds have left %q", builds.Load(), late.Bytes)
	}
	late.Close()
	if obtain(t, first, value("a", "one", &builds), "one").Close(); builds.Load() != 2 {
		t.Error("the segment has outlived its last user")
	}
	obtain(t, first, value("empty", "", &builds), "").Close()
}

func TestAStoppedBuilderIsReplaced(t *testing.T) {
	first, second := directories(t)
	var builds atomic.Int32
	stopped, began, resumed := value("a", "one", &builds), make(chan bool), make(chan bool)
	failure := errors.New("it has failed")
	stopped.Fill = func([]byte) error { close(began); <-resumed; return failure }
	var group sync.WaitGroup
	group.Go(func() {
		if _, err := first.Obtain(stopped); !errors.Is(err, failure) {
			t.Errorf("the builder got %v", err)
		}
	})
	<-began
	impatient := value("a", "one", &builds)
	impatient.Patience = 5 * time.Millisecond
	s := obtain(t, second, impatient, "one")
	defer s.Close()
	close(resumed)
	group.Wait()
	if obtain(t, first, value("a", "one", &builds), "one").Close(); builds.Load() != 1 {
		t.Errorf("the replacement is not used: %d builds", builds.Load())
	}
}

func TestAnotherJobsDirectoryIsRefused(t *testing.T) {
	first, _ := directories(t)
	if _, err := Open(Address{ID: first.ID, Key: first.Key + 1}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
