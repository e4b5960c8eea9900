package workdir

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOnlyWhatWasMadeIsRemoved(t *testing.T) {
	parent := t.TempDir()
	made, err := Make(parent, "test")
	if err != nil || made.Check() != nil {
		t.Fatal(err, made.Check())
	}
	foreign := Dir(filepath.Join(parent, "copy"))
	if err := os.CopyFS(string(foreign), os.DirFS(string(made))); err != nil {
		t.Fatal(err)
	}
	for _, d := range []Dir{made, made, foreign, Dir(parent), ""} {
		if err := d.Remove(); err != nil {
			t.Error(err)
		}
		if err := d.Check(); err == nil || !strings.Contains(err.Error(), "all ranks share") {
			t.Errorf("Check of %q gives %v", d, err)
		}
	}
	if left, _ := os.ReadDir(parent); len(left) != 1 || left[0].Name() != "copy" {
		t.Errorf("%v is left, want only the copy", left)
	}
}

func TestAMissingParentIsNamed(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "absent")
	if _, err := Make(parent, "test"); err == nil || !strings.Contains(err.Error(), parent+": no such file") {
		t.Errorf("got %v", err)
	}
}

func TestReopeningKeepsTheFilesAndChangesTheToken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "work")
	d, err := Open(path)
	if err := errors.Join(err, os.WriteFile(d.File("kept"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	first := d.Token()
	if _, err := Open(path); err != nil || first == "" || d.Token() == first ||
		!slices.Equal(d.Files(), []string{"kept"}) {
		t.Errorf("the token %q became %q, with the files %v: %v", first, d.Token(), d.Files(), err)
	}
}
