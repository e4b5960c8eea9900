package cascade

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/sched"
)

func digAll(t *testing.T, c *Cascade, backgrounds []Background, wanted int) (*dig, haul, []*miner) {
	t.Helper()
	q := newQuarry(backgrounds, image.Pt(c.Width, c.Height), 1)
	miners := make([]*miner, 2)
	for i := range miners {
		s, err := newSweeper(c, "")
		if err != nil {
			t.Fatal(err)
		}
		miners[i] = &miner{sweeper: s}
	}
	d := planDig(q, 7, wanted, len(q.tiles), 1)
	return d, d.work(miners, sched.Spans{{To: d.tiles}}), miners
}

func TestMiningFindsEachAcceptedWindowOnce(t *testing.T) {
	data := faintCorners()
	c := trained(t, 1, Training{Settings: Settings{Stages: 2, Negatives: 200}}, data).Cascade
	d, h, _ := digAll(t, c, data.Backgrounds, 1<<30)
	var want []spot
	var shrinker shrinker
	judge, swept := newJudge(c), int64(0)
	for number, tile := range d.quarry.tiles {
		size := d.quarry.extent(tile).Size().Sub(d.quarry.window)
		for y := range size.Y + 1 {
			for x := range size.X + 1 {
				swept++
				if s := spot((number*tileHeight+y)*tileWidth + x); judge.accepts(d.quarry.pixels(s, &shrinker), 0) {
					want = append(want, s)
				}
			}
		}
	}
	if slices.Sort(h.spots); !slices.Equal(h.spots, want) || len(want) == 0 || swept != d.quarry.positions || int64(h.swept) != swept {
		t.Errorf("found %d of %d windows, want %d of %d", len(h.spots), h.swept, len(want), swept)
	}
}

func TestMiningKeepsClearOfObjects(t *testing.T) {
	picture, box := image.NewGray(image.Rect(0, 0, 300, 90)), image.Rect(250, 50, 270, 71)
	for y := box.Min.Y + 1; y < box.Max.Y-1; y++ { // shrinking blurs by less than the pixel that is left
		for x := box.Min.X + 1; x < box.Max.X-1; x++ {
			picture.Pix[y*picture.Stride+x] = 255
		}
	}
	d, h, miners := digAll(t, &Cascade{Width: 8, Height: 6, UsesLBP: true}, withMirrors([]Background{{picture, []image.Rectangle{box}}}), 1<<30)
	for _, window := range d.windows(miners, h.spots, len(h.spots)) {
		if slices.Max(window) > 0 {
			t.Fatalf("the negative %v shows the object", window)
		}
	}
	if h.accepted >= h.swept || h.accepted < h.swept*9/10 {
		t.Errorf("%d of %d windows lie outside the box", h.accepted, h.swept)
	}
}

func TestASmallDigDrawsFromAllBackgroundsAndSizes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var backgrounds []Background
	for range 10 {
		backgrounds = append(backgrounds, Background{Picture: grain(random, 100, 100)})
	}
	d, h, _ := digAll(t, &Cascade{Width: 8, Height: 8, UsesLBP: true}, backgrounds, 1000)
	pictures, sizes := map[*Background]bool{}, map[image.Point]bool{}
	for _, s := range h.spots {
		l := d.quarry.levels[d.quarry.tiles[s/(tileWidth*tileHeight)].level]
		pictures[l.Background], sizes[l.size] = true, true
	}
	if len(h.spots) < 850 || len(h.spots) > 1150 || len(pictures) != 10 || len(sizes) < 15 {
		t.Errorf("%d windows from %d pictures at %d sizes", len(h.spots), len(pictures), len(sizes))
	}
}
