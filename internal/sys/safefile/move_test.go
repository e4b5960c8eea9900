package safefile

import (
	"os"
	"testing"
)

func TestMoveFollowsALinkAndKeepsPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("source", []byte("new"), 0o644))
	must(t, os.WriteFile("target", []byte("old"), 0o600))
	must(t, os.Symlink("target", "link"))
	must(t, Move("source", os.DevNull))
	must(t, Move("source", "link"))
	wantContent(t, "target", "new")
	wantEntries(t, 2)
	if info, err := os.Stat("target"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the target is %v (%v)", info, err)
	}
}
