package imageset

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"
)

func flatImage(width, height int, level uint8) []byte {
	return append(fmt.Appendf(nil, "P5 %d %d 255\n", width, height), slices.Repeat([]byte{level}, width*height)...)
}

func petFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "pets/dog/b.PGM", flatImage(2, 1, 3))
	put(t, "pets/dog/a", flatImage(2, 1, 2))
	put(t, "pets/cat/more/z.pgm", flatImage(2, 1, 1))
	for _, clutter := range []string{"dog/Thumbs.db", "dog/._b.PGM", "cat/notes.txt", ".git/x.png", "__MACOSX/x.png"} {
		put(t, "pets/"+clutter, []byte("clutter"))
	}
	must(t, os.Symlink("..", "pets/cat/more/up"))
}

func TestClassSubfolders(t *testing.T) {
	petFolders(t)
	want := &Set{
		Width: 2, Height: 1, Pixels: []uint8{1, 1, 2, 2, 3, 3},
		IDs:      []string{"pets/cat/more/z.pgm", "pets/dog/a", "pets/dog/b.PGM"},
		Positive: []bool{false, true, true}, Classes: [2]string{"cat", "dog"},
	}
	if got := load(t, Source{Data: "pets/"}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	put(t, "pets/stray.pgm", flatImage(2, 1, 4))
	wantError(t, Source{Data: "pets"}, "pets/stray.pgm has no class")
	if got := load(t, Source{Data: "pets", IgnoreLabels: true}); got.Len() != 4 || got.Positive != nil {
		t.Errorf("ignoring labels: got %+v", got)
	}
}

func TestOneSubfolderIsAClassOnlyIfNamed(t *testing.T) {
	petFolders(t)
	if got := load(t, Source{Data: "pets/cat"}); got.Positive != nil {
		t.Errorf("got %+v", got)
	}
	if got := load(t, Source{
		Data: "pets/cat", Positive: "more", Negative: "less",
	}); !slices.Equal(got.Positive, []bool{true}) {
		t.Errorf("got %+v", got)
	}
}

func TestFolderPair(t *testing.T) {
	petFolders(t)
	put(t, "pets/cat/large.pgm", flatImage(50, 30, 7))
	src := Source{Pos: "pets/dog", Neg: "pets/cat"}
	got := load(t, src)
	if !slices.Equal(got.Positive, []bool{true, true, false, false}) || got.Classes != [2]string{"0", "1"} ||
		!slices.Equal(got.Image(2), slices.Repeat([]uint8{7}, 24*24)) {
		t.Errorf("got %+v", got)
	}
	wantError(t, Source{Pos: "pets/dog", Neg: "pets"}, "overlap")
	wantError(t, Source{Pos: "pets/dog"}, "give both folders")
	wantError(t, Source{Pos: "pets/dog", Neg: "absent"}, "absent: no such file")
	wantError(t, Source{Pos: "pets/dog", Neg: t.TempDir()}, "holds no images")
	put(t, "pets/cat/broken.jpg", []byte("<html>"))
	wantError(t, src, "pets/cat/broken.jpg: not a PNG")
}

func TestFolderWithLabelFile(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "crops/1.pgm", flatImage(2, 2, 1))
	put(t, "crops/2.pgm", flatImage(2, 2, 2))
	src := Source{Data: "crops", Labels: put(t, "labels", []byte("1\n0\n"))}
	if got := load(t, src); !slices.Equal(got.Positive, []bool{true, false}) {
		t.Errorf("got %+v", got)
	}
	must(t, os.Rename("crops/1.pgm", "crops/10.pgm"))
	wantError(t, src, "the order of the labels is unclear")
}

func TestSingleImage(t *testing.T) {
	t.Chdir(t.TempDir())
	got := load(t, Source{Data: put(t, "one.pgm", flatImage(9, 7, 5)), Width: 2, Height: 1})
	if want := (&Set{
		Width: 2, Height: 1, Pixels: []uint8{5, 5}, IDs: []string{"one.pgm"},
	}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestClassFolderMustBeUTF8(t *testing.T) {
	petFolders(t)
	if os.Rename("pets/cat", "pets/m\xf6we") != nil {
		t.Skip("the file system takes only UTF-8")
	}
	wantError(t, Source{Data: "pets"}, `"m\xf6we" is not UTF-8`)
}

func TestFarTooManyLabels(t *testing.T) {
	t.Chdir(t.TempDir())
	labels := put(t, "labels", slices.Repeat([]byte("0\n"), mostLabels(1)+1))
	wantError(t, Source{Data: put(t, "a.pgm", flatImage(2, 2, 1)), Labels: labels}, "labels: it has over")
}

func TestAnImageBeyondTheBudgetIsRefusedByItsHeader(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "crops/a.pgm", flatImage(100, 100, 7))
	load(t, Source{Data: "crops", Memory: 30_000})
	wantError(t, Source{Data: "crops", Memory: 29_999}, "a.pgm: decoding its 100x100 pixels needs")
}
