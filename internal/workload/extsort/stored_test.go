package extsort

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gridboost/gridboost/internal/testkit/checkpointtest"
)

// storedOptions dates the input as it was when the checkpoint was written.
func storedOptions(t *testing.T) Options {
	must(0, os.Chtimes("records", time.Time{}, time.Unix(1e9, 0)))(t)
	return Options{Files: []string{"records"}, RecordSize: 4, Format: Auto, WorkDir: "."}
}

// The checkpoint holds 32 runs of 5 of the 200 records, and 4 of those runs were in order.
// Its work folder's path was made relative, so that it can be resumed anywhere.
func TestAStoredCheckpointResumes(t *testing.T) {
	config := checkpointtest.Enter(t, "testdata/half-done")
	r := must(sortOn(t.Context(), 1, config, storedOptions(t)))(t)
	if r.Record.Resumed != 1 || r.Runs != 33 || r.Presorted != 4 {
		t.Errorf("%d rounds were resumed, and %d of %d runs were in order", r.Record.Resumed, r.Presorted, r.Runs)
	}
	if !bytes.Equal(must(os.ReadFile(r.File))(t), plainSort(must(os.ReadFile("records"))(t), 4)) {
		t.Error("the output is wrong")
	}
	must(0, r.Close())(t)
	if left := must(filepath.Glob("*"))(t); !slices.Equal(left, []string{"records"}) {
		t.Errorf("%v is left", left)
	}
}
