package cascade

import (
	"image"
	"math/rand/v2"
	"slices"

	"github.com/gridboost/gridboost/boost/lbp"
)

// cascadeSpec describes a random cascade.
type cascadeSpec struct {
	name                 string
	width, height, nodes int
	tilted, usesLBP      bool
}

var cascadeSpecs = []cascadeSpec{
	{name: "stumps", width: 24, height: 24, nodes: 1},
	{name: "tilted oblong", width: 21, height: 10, nodes: 1, tilted: true},
	{name: "trees", width: 9, height: 14, nodes: 6, tilted: true},
	{name: "LBP oblong", width: 31, height: 12, nodes: 1, usesLBP: true},
	{name: "LBP trees", width: 12, height: 12, nodes: 4, usesLBP: true},
}

// speckled has patches of all contrasts, some flat and some near the limit of the contrast rule.
func speckled(random *rand.Rand, width, height int) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for i := range picture.Pix {
		spread := []int{256, 35, 120, 1, 34}[(i%width/37+i/width/29)%5]
		picture.Pix[i] = uint8(255 - random.IntN(spread))
	}
	return picture
}

func windowAt(picture *image.Gray, c *Cascade, x, y int) (pixels []uint8) {
	for row := range c.Height {
		pixels = append(pixels, picture.Pix[(y+row)*picture.Stride+x:][:c.Width]...)
	}
	return pixels
}

// cascade takes its thresholds from the picture's windows, so that there are ties and each stage passes a good share.
func (s cascadeSpec) cascade(random *rand.Rand, picture *image.Gray, stages int) *Cascade {
	c := &Cascade{Width: s.width, Height: s.height, UsesLBP: s.usesLBP}
	j := newEvaluator(c)
	loadAny := func() {
		room := picture.Rect.Size().Sub(image.Pt(s.width, s.height))
		for !j.load(windowAt(picture, c, random.IntN(room.X+1), random.IntN(room.Y+1))) {
		}
	}
	for range stages {
		var stage Stage
		for range 3 + random.IntN(4) {
			tree := randomShape(random, 1+random.IntN(s.nodes))
			for i := range tree.Nodes {
				loadAny()
				s.addFeature(random, j, &tree.Nodes[i])
			}
			stage.Trees = append(stage.Trees, tree)
		}
		sums := make([]float64, 15)
		for i := range sums {
			loadAny()
			sums[i] = j.sum(stage)
		}
		slices.Sort(sums)
		stage.Threshold = float32(sums[4]) + stageTolerance
		c.Stages = append(c.Stages, stage)
	}
	return c
}

func randomShape(random *rand.Rand, nodes int) Tree {
	t := Tree{Nodes: make([]Node, nodes)}
	var free []*int
	for i := range t.Nodes {
		if i > 0 {
			pick := random.IntN(len(free))
			*free[pick] = i
			free = slices.Delete(free, pick, pick+1)
		}
		free = append(free, &t.Nodes[i].Left, &t.Nodes[i].Right)
	}
	for leaf, child := range free {
		*child, t.Leaves = -leaf, append(t.Leaves, float32(random.NormFloat64()))
	}
	return t
}

func (s cascadeSpec) addFeature(random *rand.Rand, j *evaluator, n *Node) {
	if n.Feature = j.family().count(); s.usesLBP {
		w, h := 1+random.IntN(s.width/3), 1+random.IntN(s.height/3)
		j.LBP = append(j.LBP, lbp.Feature{random.IntN(s.width - 3*w + 1), random.IntN(s.height - 3*h + 1), w, h})
		for i := range n.Codes {
			n.Codes[i] = random.Uint32()
		}
		return
	}
	f := Haar{Tilted: s.tilted && random.IntN(2) == 0}
	for count := 1 + random.IntN(3); len(f.Rects) < count; {
		r := Rect{
			random.IntN(s.width), random.IntN(s.height), 1 + random.IntN(s.width), 1 + random.IntN(s.height),
			float32(random.NormFloat64()),
		}
		alone := &Cascade{Width: s.width, Height: s.height, Haar: []Haar{{[]Rect{r}, f.Tilted}}}
		if alone.validate() == nil {
			f.Rects = append(f.Rects, r)
		}
	}
	j.Haar, n.Threshold = append(j.Haar, f), j.value(f)
}
