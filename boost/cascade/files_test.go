package cascade

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gridboost/gridboost/sched/farm"
)

// decodeRaw reads a byte for the width, then the pixels.
func decodeRaw(file []byte) (*image.Gray, error) {
	if len(file) == 0 {
		return nil, errors.New("the file is empty")
	}
	width, pixels := int(file[0]), slices.Clone(file[1:])
	return &image.Gray{Pix: pixels, Stride: width, Rect: image.Rect(0, 0, width, len(pixels)/width)}, nil
}

func writeBytes(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Error(err)
	}
}

// inBothForms returns the same data in memory, and with most backgrounds as files.
func inBothForms(t *testing.T) (held, filed *Data) {
	held, filed = faintCorners(), faintCorners()
	random, folder := rand.New(rand.NewPCG(2, 2)), t.TempDir()
	for i := range 24 {
		b := Background{Picture: grain(random, 5+random.IntN(60), 5+random.IntN(60))}
		if i%3 == 0 {
			b.Objects = []image.Rectangle{image.Rect(1, 2, 4, 5)}
		}
		path := filepath.Join(folder, fmt.Sprint(i))
		file := BackgroundFile{Path: path, Size: b.Picture.Rect.Size(), Objects: b.Objects}
		writeBytes(t, file.Path, append([]byte{byte(file.Size.X)}, b.Picture.Pix...))
		held.Backgrounds, filed.Files = append(held.Backgrounds, b), append(filed.Files, file)
	}
	return held, filed
}

var severalPasses = Settings{Recipe: Recipe{Features: "lbp"}, Stages: 6, Target: 1e-9, Negatives: 100, Mirror: true}

func TestFilesGiveTheCascadeOfTheirPictures(t *testing.T) {
	t.Parallel()
	held, filed := inBothForms(t)
	want := trained(t, 1, Training{Settings: severalPasses}, held)
	damaged := filed.Files[0]
	damaged.Path += "-damaged"
	writeBytes(t, damaged.Path, nil)
	filed.Files = slices.Insert(filed.Files, 9, damaged)
	filed.OnFiles = func(errs []error) error {
		if got := fmt.Sprint(errors.Join(errs...)); errs[9] == nil || got != damaged.Path+": the file is empty" {
			t.Errorf("the errors are %q", got)
		}
		return nil
	}

	var decoded atomic.Int64
	training := Training{Settings: severalPasses, Decode: func(file []byte) (*image.Gray, error) {
		decoded.Add(1)
		return decodeRaw(file)
	}}
	place := farm.Place{Works: true, Workers: 1, Threads: 1}
	least := sure(Training{Settings: sure(severalPasses.WithDefaults())(t)}.Memory(filed, []farm.Place{place}))(t).Fixed
	tight := farm.Config{Threads: 1, Memory: least + 40<<10}
	saved, shorter := farm.Checkpoints{Path: filepath.Join(t.TempDir(), "job"), Every: 1 << 62}, severalPasses
	shorter.Stages = 4
	trained(t, 2, Training{Settings: shorter, Farm: farm.Config{Checkpoints: saved}}, held)

	for _, c := range []struct {
		ranks  int
		config farm.Config
	}{{1, farm.Config{Threads: 3}}, {1, tight}, {3, tight}, {3, farm.Config{Checkpoints: saved, MasterWorks: true}}} {
		decoded.Store(0)
		training.Farm = c.config
		got := trained(t, c.ranks, training, filed)
		if !reflect.DeepEqual(got.Cascade, want.Cascade) || got.DataHash != want.DataHash ||
			(got.Record.Resumed > 0) != c.config.MasterWorks {
			t.Errorf("%+v: got %+v, want %+v", c, got.Stages, want.Stages)
		}
		if once := decoded.Load() == int64(len(filed.Files)); once != (c.config.Threads == 3) {
			t.Errorf("%+v: %d files were decoded %d times", c, len(filed.Files), decoded.Load())
		}
	}
}

func TestFilesThatChangeAreNamed(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(path string){
		"the background has changed": func(path string) {
			file, _ := os.ReadFile(path)
			writeBytes(t, path, append(file[:len(file)-1], 255))
		},
		"no such file or directory; backgrounds must stay": func(path string) { _ = os.Remove(path) },
	} {
		_, data := inBothForms(t)
		path := data.Files[5].Path
		training := Training{Settings: severalPasses, Decode: decodeRaw, OnPlan: func(Plan) { change(path) }}
		training.Negatives = 1000 // The first pass then takes all tiles.
		_, err := trainOn(t, 3, training, data)
		if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), path+": "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnUnreadableFileIsRefusedByDefault(t *testing.T) {
	_, data := inBothForms(t)
	data.Files[3].Size.X++
	_, err := trainOn(t, 2, Training{Decode: decodeRaw}, data)
	if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), data.Files[3].Path+": it has ") {
		t.Errorf("got %v", err)
	}
}

func TestAHugeFileIsRefusedBeforeAnyIsDecoded(t *testing.T) {
	_, data := inBothForms(t)
	data.Files[3].Size = image.Pt(10_000, 10_000)
	decode := func(file []byte) (*image.Gray, error) {
		t.Error("a file is decoded")
		return decodeRaw(file)
	}
	_, err := trainOn(t, 1, Training{Decode: decode, Farm: farm.Config{Memory: 400 << 20}}, data)
	if !errors.As(err, new(farm.InputError)) || !strings.Contains(err.Error(), "of memory") {
		t.Errorf("got %v", err)
	}
}
