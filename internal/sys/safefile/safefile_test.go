package safefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantEntries(t *testing.T, want int) {
	t.Helper()
	if entries, err := os.ReadDir("."); err != nil || len(entries) != want {
		t.Errorf("the folder holds %v (%v), want %d entries", entries, err, want)
	}
}

func wantRefused(t *testing.T, path, want string) {
	t.Helper()
	for _, err := range []error{Check(path), WriteBytes(path, nil)} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Check("model"))
	wantEntries(t, 0)
	must(t, WriteBytes("model", []byte("old")))
	failure := errors.New("interrupted")
	err := Write("model", func(w io.Writer) error {
		fmt.Fprint(w, strings.Repeat("new", 10000))
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
	wantContent(t, "model", "old")
	wantEntries(t, 1)
}

func TestPermissionsFollowTheUmaskOrTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	must(t, os.WriteFile("private", nil, 0o600))
	for path, want := range map[string]os.FileMode{"new": 0o640, "private": 0o600} {
		must(t, WriteBytes(path, nil))
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", path, info.Mode(), want)
		}
	}
}

func TestBadPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", nil, 0o644))
	must(t, os.Symlink("loop", "loop"))
	wantRefused(t, "", "is empty")
	wantRefused(t, ".", "it is a folder")
	wantRefused(t, "missing/model", "cannot write missing/model: the folder missing does not exist")
	wantRefused(t, "missing/", "the folder missing does not exist")
	wantRefused(t, "file/model", "file is not a folder")
	wantRefused(t, "loop", "symbolic links")
	wantEntries(t, 2)
}

func TestNoPermission(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("closed", 0o555))
	must(t, os.WriteFile("protected", nil, 0o444))
	wantRefused(t, "closed/model", "no permission to create files")
	wantRefused(t, "protected", "no permission to change it")
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("runs/7", 0o755))
	must(t, os.Symlink("runs/7", "latest"))
	must(t, os.Symlink("../model", "runs/7/link"))
	for _, content := range []string{"created", "replaced"} {
		must(t, WriteBytes("latest/link", []byte(content)))
		wantContent(t, "runs/model", content)
	}
}

func TestPipeIsWrittenTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	must(t, Check(path))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, WriteBytes(path, []byte("through")))
	if got, err := io.ReadAll(reader); string(got) != "through" {
		t.Errorf("read %q (%v)", got, err)
	}
}

// This is what /dev/stdout is under "gridboost ... > log".
func TestRedirectedDescriptorKeepsItsPlace(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	fmt.Fprint(log, "before ")
	must(t, WriteBytes(fmt.Sprintf("/dev/fd/%d", log.Fd()), []byte("model")))
	fmt.Fprint(log, " after")
	wantContent(t, log.Name(), "before model after")
}

func TestSame(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	must(t, os.WriteFile("data", nil, 0o644))
	must(t, os.Link("data", "hard"))
	must(t, os.Symlink("future", "dangling"))
	must(t, os.Symlink(".", "here"))
	for pair, want := range map[[2]string]bool{
		{"data", "hard"}:                true,
		{"data", folder + "/here/data"}: true,
		{"future", "dangling"}:          true,
		{"future", "here/future"}:       true,
		{"missing/a", "./missing/./a"}:  true,
		{"data", "future"}:              false,
		{"future", "other"}:             false,
		{"", ""}:                        false,
	} {
		if got := Same(pair[0], pair[1]); got != want {
			t.Errorf("Same(%q, %q) = %v", pair[0], pair[1], got)
		}
	}
}
