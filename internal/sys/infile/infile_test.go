package infile

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func gzipped(t *testing.T, text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestWholeAndStreamedTextGiveTheSameLines(t *testing.T) {
	want := []string{"1 a", "2 ", "3 é"}
	for _, stored := range []string{
		"a\n\né", "a\n\né\n", "\ufeffa\r\n\r\né\r\n", "a\r\ré\r", "a\n\ré", gzipped(t, "\ufeffa\n\né"),
		"\xff\xfea\x00\n\x00\n\x00\xe9\x00", "\xfe\xff\x00a\x00\n\x00\n\x00\xe9",
	} {
		file := FromBytes([]byte(stored))
		text, wholeErr := file.ReadText(NoLimit)
		stream, streamErr := file.Text()
		if err := errors.Join(wholeErr, streamErr); err != nil {
			t.Fatalf("%q: %v", stored, err)
		}
		var whole, streamed []string
		for number, line := range Lines(text) {
			whole = append(whole, fmt.Sprint(number, " ", line))
		}
		for lines := NewScanner(iotest.OneByteReader(stream)); lines.Scan(); {
			streamed = append(streamed, fmt.Sprint(lines.Number, " ", lines.Text()))
		}
		if !slices.Equal(whole, want) || !slices.Equal(streamed, want) {
			t.Errorf("%q: got %q whole and %q streamed", stored, whole, streamed)
		}
	}
}

func TestRefusedText(t *testing.T) {
	const limit = 1 << 20
	t.Chdir(t.TempDir())
	large := strings.Repeat("x", limit+1)
	for name, stored := range map[string]string{
		"large": large, "packed": gzipped(t, large), "cut": gzipped(t, "abc")[:14], "binary": "a\x00",
	} {
		if err := os.WriteFile(name, []byte(stored), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	pipe, feed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	defer feed.Close()
	go fmt.Fprint(feed, large) // the pipe stays open, so only the limit ends the reading
	for path, want := range map[string]string{
		"large":    "it is over 1 MiB",
		"packed":   "it is over 1 MiB",
		"cut":      "the gzip data is truncated",
		"binary":   "it is not text",
		"absent":   "no such file",
		".":        "it is a folder",
		os.DevNull: "it is a device",

		fmt.Sprint("/dev/fd/", pipe.Fd()): "it is over 1 MiB",
	} {
		if _, err := ReadText(path, limit); err == nil || !strings.HasPrefix(Error(path, err).Error(), path+": "+want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestParseNamesThePathOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent.json")
	_, err := Parse(path, func([]byte) (int, error) { return 0, nil })
	if !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), path) != 1 {
		t.Errorf("got %v", err)
	}
}
