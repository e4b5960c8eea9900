package safefile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gridboost/gridboost/internal/sys/safefile"
)

func TestALockCoversEveryNameOfAFileAndLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	path, link := filepath.Join(folder, "saved"), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		unlock, first := safefile.Lock(path)
		if _, second := safefile.Lock(link); !first || second {
			t.Fatalf("the first lock is free: %v, and the second: %v", first, second)
		}
		unlock()
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	if _, free := safefile.Lock(filepath.Join(folder, "missing", "saved")); !free {
		t.Error("a path that cannot be locked is refused")
	}
}
