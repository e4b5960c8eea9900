package cascade

import (
	"cmp"
	"image"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/boost/internal/backgrounds"
	"github.com/gridboost/gridboost/sched"
)

// mined is a pass over all tiles, with what it found.
type mined struct {
	*miningPass
	passResult
	deliveries [][]byte
	tiles      []placedTile // by number
}

type placedTile struct {
	tile
	background int
}

func mineAll(t *testing.T, c *Cascade, pictures []Background, mirror bool, wanted int) (m mined) {
	t.Helper()
	set := &backgrounds.Set{All: sure((&Data{Backgrounds: pictures}).list())(t)}
	ws := newWindowSpace(sizesOf(set.All), image.Pt(c.Width, c.Height), mirror)
	ws.numbers, m.tiles = make([]byte, numberBytes*ws.tiles), make([]placedTile, ws.tiles)
	ws.shuffle(ws.numbers, 1)
	for i := range pictures {
		ws.eachTile(i, func(t tile) { m.tiles[ws.number(t.item)] = placedTile{t, i} })
	}
	m.miningPass = planPass(ws, 7, wanted, ws.tiles, 1)
	if err := m.equip(&backgrounds.Store{Catalog: set.Catalog(), Threads: 2, Set: set}, c, ""); err != nil {
		t.Fatal(err)
	}
	result := sure(m.work(sched.Spans{{From: 7, To: ws.tiles}, {To: 7}}, func(windows []byte) error {
		m.deliveries = append(m.deliveries, slices.Clone(windows))
		return nil
	}))(t)
	m.passResult = sure(decodeResult(result))(t)
	return m
}

func (m mined) reserve(t *testing.T, deliveries [][]byte) []uint8 {
	t.Helper()
	pixels := make([]uint8, m.len()*m.space.window.X*m.space.window.Y)
	if err := m.fillReserve(pixels, m.passResult, deliveries); err != nil {
		t.Fatal(err)
	}
	return pixels
}

func TestMiningFindsEachAcceptedWindowOnce(t *testing.T) {
	data := faintCorners()
	c := trained(t, 1, Training{Settings: Settings{Stages: 2, Negatives: 200}}, data).Cascade
	if testing.Short() {
		data.Backgrounds = data.Backgrounds[1:] // The first is by far the largest.
	}
	m := mineAll(t, c, data.Backgrounds, true, 1<<30)
	want := map[windowID][]uint8{}
	var resizer resizer
	evaluator, swept := newEvaluator(c), int64(0)
	for number, tile := range m.tiles {
		picture := *data.Backgrounds[tile.background].Picture
		if tile.mirrored {
			picture.Pix = slices.Clone(picture.Pix)
			for row := range slices.Chunk(picture.Pix, picture.Stride) {
				slices.Reverse(row)
			}
		}
		part := resizer.part(&picture, tile.size, m.space.extent(tile.tile))
		for y := range part.Rect.Dy() - c.Height + 1 {
			for x := range part.Rect.Dx() - c.Width + 1 {
				if swept++; evaluator.accepts(windowAt(part, c, x, y), 0) {
					want[windowID((number*tileHeight+y)*tileWidth+x)] = windowAt(part, c, x, y)
				}
			}
		}
	}
	if m.len() != len(want) || len(want) == 0 || swept != m.space.positions || int64(m.swept) != swept {
		t.Fatalf("found %d of %d windows, want %d of %d", m.len(), m.swept, len(want), swept)
	}
	var pixels []uint8
	byHash := func(a, b windowID) int { return cmp.Compare(m.hash(a), m.hash(b)) }
	for _, id := range slices.SortedFunc(maps.Keys(want), byHash) {
		pixels = append(pixels, want[id]...)
	}
	for _, deliveries := range [][][]byte{m.deliveries, m.deliveries[1:], nil} {
		if !slices.Equal(m.reserve(t, deliveries), pixels) {
			t.Errorf("with %d of %d deliveries, the reserve has other pixels", len(deliveries), len(m.deliveries))
		}
	}
}

// Checkpoints depend on this order.
func TestTilesAreNumberedByTheirKeys(t *testing.T) {
	m := mineAll(t, &Cascade{Width: 9, Height: 7}, faintCorners().Backgrounds, true, 100)
	key := func(t placedTile) uint64 {
		return mix64(mix64(1+uint64(t.level)) + uint64(t.corner.Y)<<32 + uint64(t.corner.X))
	}
	for i := 1; i < len(m.tiles); i++ {
		if key(m.tiles[i-1]) >= key(m.tiles[i]) {
			t.Fatalf("tile %+v comes before %+v", m.tiles[i-1], m.tiles[i])
		}
	}
}

func TestSortKeyedIsASort(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 200 {
		highest, want := random.Uint64()>>random.IntN(64), make([]keyed, random.IntN(300))
		for i := range want {
			want[i] = keyed{random.Uint64N(max(highest, 1)), random.Uint32N(3), uint32(i)}
		}
		var got []keyed
		each := func(take func([]keyed)) { slices.Chunk(want, 50)(func(b []keyed) bool { take(b); return true }) }
		sortKeyed(len(want), highest, 1+random.IntN(5), each, func(part []keyed) { got = append(got, part...) })
		slices.SortStableFunc(want, func(a, b keyed) int {
			return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.tie, b.tie))
		})
		if !slices.Equal(got, want) {
			t.Fatalf("%d keys up to %d are out of order", len(want), highest)
		}
	}
}

func TestMiningKeepsClearOfObjects(t *testing.T) {
	picture, box := image.NewGray(image.Rect(0, 0, 300, 90)), image.Rect(250, 50, 270, 71)
	for y := box.Min.Y + 1; y < box.Max.Y-1; y++ { // shrinking blurs by less than the pixel that is left
		for x := box.Min.X + 1; x < box.Max.X-1; x++ {
			picture.Pix[y*picture.Stride+x] = 255
		}
	}
	r := mineAll(t, &Cascade{Width: 8, Height: 6, UsesLBP: true},
		[]Background{{picture, []image.Rectangle{box}}}, true, 1<<30)
	if slices.Max(r.reserve(t, r.deliveries)) > 0 {
		t.Fatal("a negative shows the object")
	}
	if r.accepted >= r.swept || r.accepted < r.swept*9/10 {
		t.Errorf("%d of %d windows lie outside the box", r.accepted, r.swept)
	}
}

func TestASmallPassDrawsFromAllBackgroundsAndSizes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var all []Background
	for range 10 {
		all = append(all, Background{Picture: grain(random, 100, 100)})
	}
	m := mineAll(t, &Cascade{Width: 8, Height: 8, UsesLBP: true}, all, false, 1000)
	pictures, sizes := map[int]bool{}, map[image.Point]bool{}
	for i := range m.len() {
		tile := m.tiles[m.id(i).tile()]
		pictures[tile.background], sizes[tile.size] = true, true
	}
	if m.len() < 850 || m.len() > 1150 || len(pictures) != 10 || len(sizes) < 15 {
		t.Errorf("%d windows from %d pictures at %d sizes", m.len(), len(pictures), len(sizes))
	}
}
