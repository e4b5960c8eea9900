package annotated

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestUsersFiles(t *testing.T) {
	t.Chdir(mpitest.Shared(t, "data/opencv"))
	for _, c := range []struct{ pos, neg, want string }{
		{"cars/cars.vec", "cars/bg.txt", "550 of 48x24, 512 backgrounds [cars/cars.vec: a .vec does not"},
		{"cars/cars.info", "cars/neg", "550 of 38x15, 516 backgrounds []"},
		{"cars/pos", "", "550 of 38x15, 0 backgrounds []"},
		{"malaria/info.dat", "", "165 of 24x24, 13 backgrounds [malaria/info.dat: line 6: " +
			"the box of 40x40 at (1004, 269) crosses the edge"},
		{"malaria/precomputed/malariatrain.vec", "malaria/bg.txt",
			"165 of 40x40, 8 backgrounds [malaria/precomputed/malariatrain.vec: it declares 1000 crops and holds 165]"},
		{"stopsign/positives.vec", "stopsign/bg.txt", "1240 of 20x20, 100 backgrounds [1058 of 1158 backgrounds " +
			"cannot be read and are left out; the first is stopsign/bg.txt: line 4: negatives/605.jpg: no such image]"},
		{"stopsign/info.dat", "", "stopsign/info.dat: line 1: 1.jpg: no such image"},
		{"malformed/info.dat", "", "malformed/info.dat: line 1: " +
			"a space is missing between positivas/1.png and the number 1"},
		{"cars/cars.vec", "malformed/bg.txt", "malformed/bg.txt: line 1: negativas/6.png: no such image"},
	} {
		if testing.Short() && !strings.HasPrefix(c.pos, "cars/") { // The other photos are large or many.
			continue
		}
		data, warnings, err := Load(Source{Pos: c.pos, Neg: c.neg})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d of %dx%d, %d backgrounds %v",
				data.Positives.Len(), data.Positives.Width, data.Positives.Height, len(data.Files), warnings)
		}
		wantIn(t, got, c.want)
	}
}

func TestCropsAreThoseOfCreatesamples(t *testing.T) {
	t.Chdir(mpitest.Shared(t, "data/opencv/cars"))
	ours, _, err := Load(Source{Pos: "cars.info", Width: 48, Height: 24})
	must(t, err)
	theirs, _, err := Load(Source{Pos: "cars.vec"})
	must(t, err)
	var largest float64
	for i, pixel := range theirs.Positives.Pixels {
		largest = max(largest, math.Abs(float64(pixel)-float64(ours.Positives.Pixels[i])))
	}
	if largest > 1 {
		t.Errorf("pixels differ by up to %v", largest)
	}
}
