package queries

import (
	"bytes"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/checkpointtest"
	"github.com/gridboost/gridboost/sched/farm"
)

// storedRequest notes each query that it runs in the file "ran". Each query's output for the
// fragment "large" is too large for a message.
func storedRequest(t *testing.T) (r Request) {
	r.Command.Words = []string{"sh", "-c", `echo "$0" >>ran; read size <"$1"; echo "$0 $1"; head -c "$size" /dev/zero`,
		"{query}", "{fragment}"}
	r.Queries = []string{"one", "two"}
	for _, fragment := range [][2]string{{"small", "3\n"}, {"large", "3000000\n"}} {
		r.Fragments = append(r.Fragments, save(t, fragment[0], []byte(fragment[1])))
		if err := os.Chtimes(fragment[0], time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestAStoredCheckpointResumes(t *testing.T) {
	config := checkpointtest.Enter(t, "testdata/half-done")
	r := storedRequest(t)
	// The work folder lacks this file only to keep it out of the repository.
	save(t, "checkpoint.work-4997904e224f/f85b9c86894982b603e4741cd7f14ea1c779eafbf991e848460158e237946982.out",
		append([]byte("one large\n"), make([]byte, 3_000_000)...))
	got, _, err := onRanks(t, 1, config, r)
	ran, errRan := os.ReadFile("ran")
	want, _, errFresh := onRanks(t, 1, farm.Config{}, r)
	if err := errors.Join(err, errRan, errFresh); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) || string(ran) != "two\ntwo\n" {
		t.Errorf("the queries %q ran, and gave %d bytes; want %d", ran, len(got), len(want))
	}
}
