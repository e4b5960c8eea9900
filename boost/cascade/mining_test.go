package cascade

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/sched"
)

func mineAll(t *testing.T, c *Cascade, backgrounds []Background, wanted int) (*miningPass, passResult, []*miner) {
	t.Helper()
	ws := newWindowSpace(backgrounds, image.Pt(c.Width, c.Height), 1)
	miners := make([]*miner, 2)
	for i := range miners {
		s, err := newSweeper(c, "")
		if err != nil {
			t.Fatal(err)
		}
		miners[i] = &miner{s, newResizer(s.isa)}
	}
	p := planPass(ws, 7, wanted, len(ws.tiles), 1)
	return p, p.work(miners, sched.Spans{{To: p.tiles}}), miners
}

func TestMiningFindsEachAcceptedWindowOnce(t *testing.T) {
	data := faintCorners()
	c := trained(t, 1, Training{Settings: Settings{Stages: 2, Negatives: 200}}, data).Cascade
	p, r, _ := mineAll(t, c, data.Backgrounds, 1<<30)
	var want []windowID
	var resizer resizer
	evaluator, swept := newEvaluator(c), int64(0)
	for number, tile := range p.space.tiles {
		size := p.space.extent(tile).Size().Sub(p.space.window)
		for y := range size.Y + 1 {
			for x := range size.X + 1 {
				swept++
				s := windowID((number*tileHeight+y)*tileWidth + x)
				if evaluator.accepts(p.space.pixels(s, &resizer), 0) {
					want = append(want, s)
				}
			}
		}
	}
	slices.Sort(r.ids)
	if !slices.Equal(r.ids, want) || len(want) == 0 || swept != p.space.positions || int64(r.swept) != swept {
		t.Errorf("found %d of %d windows, want %d of %d", len(r.ids), r.swept, len(want), swept)
	}
}

func TestMiningKeepsClearOfObjects(t *testing.T) {
	picture, box := image.NewGray(image.Rect(0, 0, 300, 90)), image.Rect(250, 50, 270, 71)
	for y := box.Min.Y + 1; y < box.Max.Y-1; y++ { // shrinking blurs by less than the pixel that is left
		for x := box.Min.X + 1; x < box.Max.X-1; x++ {
			picture.Pix[y*picture.Stride+x] = 255
		}
	}
	backgrounds := withMirrors([]Background{{picture, []image.Rectangle{box}}})
	p, r, miners := mineAll(t, &Cascade{Width: 8, Height: 6, UsesLBP: true}, backgrounds, 1<<30)
	for _, window := range p.windows(miners, r.ids, len(r.ids)) {
		if slices.Max(window) > 0 {
			t.Fatalf("the negative %v shows the object", window)
		}
	}
	if r.accepted >= r.swept || r.accepted < r.swept*9/10 {
		t.Errorf("%d of %d windows lie outside the box", r.accepted, r.swept)
	}
}

func TestASmallPassDrawsFromAllBackgroundsAndSizes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var backgrounds []Background
	for range 10 {
		backgrounds = append(backgrounds, Background{Picture: grain(random, 100, 100)})
	}
	p, r, _ := mineAll(t, &Cascade{Width: 8, Height: 8, UsesLBP: true}, backgrounds, 1000)
	pictures, sizes := map[*Background]bool{}, map[image.Point]bool{}
	for _, s := range r.ids {
		l := p.space.levels[p.space.tiles[s.tile()].level]
		pictures[l.Background], sizes[l.size] = true, true
	}
	if len(r.ids) < 850 || len(r.ids) > 1150 || len(pictures) != 10 || len(sizes) < 15 {
		t.Errorf("%d windows from %d pictures at %d sizes", len(r.ids), len(pictures), len(sizes))
	}
}
