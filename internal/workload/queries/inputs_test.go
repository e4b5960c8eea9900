package queries

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/sched"
)

func edgesIn(kind, text string, unit int64) ([]int64, error) {
	var r Records
	if err := r.Set(kind); err != nil {
		return nil, err
	}
	return r.boundaries(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), unit)
}

func TestBoundariesAreStartsOfRecords(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	filler := func() string { return strings.Repeat(pick("A", "C>"), []int{1, 3, 9, 5000}[random.IntN(4)]) }
	for kind, record := range map[string]func() string{
		"lines": func() string { return pick("", filler()) + "\n" },
		"fasta": func() string { return ">x >y\n" + strings.Repeat(filler()+pick("\n", "\n\n"), random.IntN(3)) },
		"fastq": func() string {
			return "@x\n" + filler() + "\n+\n" + pick("@", "+") + filler() + pick("\n", "\n \n")
		},
		"bytes:3": func() string { return pick("abc", "\x00\x00\x00") },
	} {
		for range 200 {
			text, ending := "", pick("\n", "\r\n")
			if kind == "fasta" || kind == "fastq" {
				text = pick("", "\ufeff", "\n\n")
			}
			unit, want := []int64{1, 7, 40, 6000}[random.IntN(4)], []int64{0}
			for i := range random.IntN(20) {
				if start := int64(len(text)); i > 0 && start >= want[len(want)-1]+unit {
					want = append(want, start)
				}
				text += strings.ReplaceAll(record(), "\n", ending)
			}
			if kind != "lines" {
				text = strings.TrimSuffix(text, pick("", ending))
			}
			if got, err := edgesIn(kind, text, unit); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s in units of %d: edges %v (%v), want %v, in %.300q", kind, unit, got, err, want, text)
			}
		}
	}
}

func TestFilesThatCannotBeSplit(t *testing.T) {
	for _, test := range [][3]string{
		{"lines", "\x1f\x8b\x08", "compressed"},
		{"lines", "\xff\xfea\x00\n\x00", "UTF-16"},
		{"fasta", "@x\nA\n+\nI\n", "not FASTA"},
		{"fastq", "@x\nA\nA\n+\nII\n", "line 3"},
		{"fastq", "@x\nA\n+\n", "cut short"},
		{"bytes:2", "abc", "whole number"},
		{"bytes:0", "", "choose"},
	} {
		if _, err := edgesIn(test[0], test[1], 1); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%q: got %v", test, err)
		}
	}
}

func TestAlignedSpansRunAsCoarserFragments(t *testing.T) {
	var given [][]string
	for _, count := range []int{4, 16, 2} {
		var names []string
		for i := range count {
			names = append(names, fmt.Sprintf("%d/%d", count, i))
		}
		given = append(given, slices.Sorted(slices.Values(names)))
	}
	var got []string
	for _, in := range coarsestFirst(given).inputs(sched.Span{From: 3, To: 16}) {
		got = append(got, in.path)
	}
	for _, in := range coarsestFirst(given).inputs(sched.Span{From: 8, To: 14}) {
		got = append(got, in.path)
	}
	if want := []string{"16/3", "4/1", "2/1", "4/2", "16/12", "16/13"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSpellingsOfAList(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list")
	for text, refusal := range map[string]string{
		"a b\nc":                                "",
		"\ufeffa b\r\n \r\nc\r\n":               "",
		"a b\rc\r":                              "",
		"a b\x00c\x00":                          "",
		"\xff\xfea\x00 \x00b\x00\n\x00c\x00":    "",
		"a\x00 \x00b\x00\n\x00c\x00":            "save it as UTF-8",
		"\n\n":                                  "lists nothing",
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00a": "compressed",
	} {
		got, err := ReadList(save(t, path, []byte(text)))
		if refusal == "" && !slices.Equal(got, []string{"a b", "c"}) || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%q gives %q and %v", text, got, err)
		}
	}
}
