// Package checkpointtest serves the tests that resume stored checkpoints. Those were written once,
// and every later release must resume them: if such a test fails, fix the code and not the file.
package checkpointtest

import (
	"os"
	"testing"

	"github.com/gridboost/gridboost/sched/farm"
)

// Enter makes a copy of the folder the current one, and returns a configuration that resumes
// from the file "checkpoint" in it.
func Enter(t *testing.T, folder string) farm.Config {
	t.Helper()
	scratch := t.TempDir()
	if err := os.CopyFS(scratch, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(scratch)
	return farm.Config{Threads: 1, Checkpoints: farm.Checkpoints{Path: "checkpoint"}}
}
