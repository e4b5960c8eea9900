package cascade

import (
	"image"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestGroupAveragesAndDropsTheWeak(t *testing.T) {
	hit := func(x, y, side int, score float64) Detection {
		return Detection{image.Rect(x, y, x+side, y+side), score, 1}
	}
	hits := []Detection{
		hit(0, 0, 50, -3), hit(10, 0, 50, -1), hit(20, 3, 50, -2), // a chain, whose ends are not similar
		hit(31, 3, 50, 9),                      // a pixel too far
		hit(20, 20, 10, 9), hit(21, 20, 10, 9), // inside the chain
	}
	if got, want := Group(hits, 1), []Detection{{image.Rect(10, 1, 60, 51), -1, 3}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Group(hits, 3); len(got) != 0 {
		t.Errorf("three hits are not more than three neighbours: %v", got)
	}
}

func TestDetectScoresAPartOfAPictureInItsCoordinates(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	whole := speckled(random, 90, 70)
	c, part := cascadeSpecs[2].cascade(random, whole, 3), image.Rect(13, 7, 80, 60)
	options := DetectOptions{Neighbors: Ungrouped, MaxSize: image.Pt(c.Width, c.Height)}
	found := sure(c.Detect(whole.SubImage(part).(*image.Gray), options))(t)
	if len(found) < 20 {
		t.Fatalf("%d hits are too few to tell", len(found))
	}
	for i, d := range found {
		j := newEvaluator(c)
		accepted := j.accepts(windowAt(whole, c, d.Box.Min.X, d.Box.Min.Y), 0)
		if !d.Box.In(part) || !accepted || d.Score != j.sum(c.Stages[2]) || d.Score > found[max(i-1, 0)].Score {
			t.Fatalf("hit %d is %+v", i, d)
		}
	}
}

func TestDetectRefusesAnInvalidCascade(t *testing.T) {
	c := sure(Decode([]byte(currentSample)))(t)
	c.Haar[0].Rects[0].Y = 1000
	if _, err := c.Detect(image.NewGray(image.Rect(0, 0, 20, 20)), DetectOptions{}); err == nil {
		t.Error("a rectangle outside the window is taken")
	}
}

func BenchmarkStockCascades(b *testing.B) {
	stockFiles(b)
	picture := sure(gray.Load(mpitest.Shared(b, "data/scenes/images/Brazil.jpg")))(b)
	names := []string{"haarcascades/haarcascade_frontalface_default.xml", "lbpcascades/lbpcascade_frontalface.xml"}
	for _, name := range names {
		c := sure(Read(filepath.Join(stockCascades, name)))(b)
		for _, isa := range []string{"auto", "go"} {
			b.Run("detect/"+filepath.Dir(name)+"/"+isa, func(b *testing.B) {
				for b.Loop() {
					sure(c.Detect(picture, DetectOptions{Threads: 1, ISA: isa}))(b)
				}
			})
		}
		b.Run("mine/"+filepath.Dir(name), func(b *testing.B) {
			s := sure(newSweeper(c, "auto"))(b)
			m := miner{sweeper: s, resizer: newResizer(s.isa)}
			tile := image.Rect(0, 0, tileWidth+c.Width-1, tileHeight+c.Height-1).Add(image.Pt(100, 150))
			for b.Loop() {
				m.sweep(m.resizer.part(picture, picture.Rect.Size().Mul(3).Div(4), tile), func(int, int) {})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tileWidth*tileHeight), "ns/window")
		})
	}
}
