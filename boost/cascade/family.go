package cascade

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/boost/internal/lbppool"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/boost/lbp"
)

// family is what differs between the two kinds of cascade that OpenCV knows. Features are numbered
// as in Node.Feature.
type family interface {
	traits() traits
	count() int
	// add appends the feature of a stump.
	add(s search.Stump)
	validate(feature int) error
	// goesLeft tests a node on the evaluator's window.
	goesLeft(e *evaluator, n *Node) bool
	// layOut turns a feature into places in the integral images.
	layOut(feature int, tables *lanes.Tables) lanes.Node
	// lastTable is the last kind of integral image that the features need.
	lastTable() lanes.Kind
	// read appends a feature from the XML, and write is its inverse.
	read(r *reader, feature *element)
	write(w *xmlWriter, feature int)
	// readTest sets a node's threshold or codes from the XML's words, and testText is its inverse.
	readTest(r *reader, at *element, words []string, n *Node)
	testText(n Node) string
}

// traits are a family's constants.
type traits struct {
	name string
	// norm is haar.Variance if values are divided by the window's contrast, and faint windows are rejected.
	norm haar.Normalization
	// categories is the XML's maxCatCount: the number of codes, or 0 if nodes test a threshold.
	categories int
	// testWords is the number of words that a node's threshold or codes take in the XML.
	testWords int
	// onlySet is the feature set of a family that has just one. Otherwise the XML names the set.
	onlySet string
	// oldLayout says that OpenCV 1 knows the family.
	oldLayout bool
}

// newCascade has no stages yet.
func newCascade(window image.Point, recipe Recipe) *Cascade {
	return &Cascade{Width: window.X, Height: window.Y, UsesLBP: recipe.Features == boost.LBP, Recipe: recipe}
}

// NeedsContrast reports whether a cascade with these features rejects faint windows.
func (r Recipe) NeedsContrast() bool {
	return newCascade(image.Point{}, r).family().traits().norm == haar.Variance
}

func (c *Cascade) family() family {
	if c.UsesLBP {
		return lbpFamily{c}
	}
	return haarFamily{c}
}

type lbpFamily struct{ c *Cascade }

func (lbpFamily) traits() traits {
	return traits{
		name: "LBP", norm: haar.None, categories: kernel.Codes, testWords: len(boost.CodeSet{}), onlySet: boost.LBP,
	}
}
func (lbpFamily) lastTable() lanes.Kind  { return lanes.Upright }
func (f lbpFamily) count() int           { return len(f.c.LBP) }
func (f lbpFamily) add(s search.Stump)   { f.c.LBP = append(f.c.LBP, *s.LBP) }
func (f lbpFamily) validate(i int) error { return f.c.LBP[i].Check(f.c.Width, f.c.Height) }

func (f lbpFamily) goesLeft(e *evaluator, n *Node) bool {
	return n.Codes.Has(lbppool.Code(e.window.Integral(false), new(lbppool.Corners(f.c.LBP[n.Feature], f.c.Width+1))))
}

func (f lbpFamily) layOut(feature int, tables *lanes.Tables) (n lanes.Node) {
	grid := f.c.LBP[feature]
	for i := range 4 {
		n.Places[i] = tables.Place(lanes.Upright, 0, grid[1]+i*grid[3])
		n.Places[4+i] = tables.Place(lanes.Upright, grid[0]+i*grid[2], 0)
	}
	return n
}

func (f lbpFamily) read(r *reader, feature *element) {
	var grid lbp.Feature
	e := r.child(feature, "rect")
	for i, word := range r.words(e, len(grid)) {
		grid[i] = r.integer(e, word)
	}
	f.c.LBP = append(f.c.LBP, grid)
	r.report(e, grid.Check(f.c.Width, f.c.Height))
}

func (lbpFamily) readTest(r *reader, at *element, words []string, n *Node) {
	for i, word := range words {
		n.Codes[i] = uint32(r.integer(at, word))
	}
}

func (f lbpFamily) write(w *xmlWriter, i int) {
	w.value("rect", strings.Trim(fmt.Sprint(f.c.LBP[i]), "[]"))
}

func (lbpFamily) testText(n Node) string {
	var words []string
	for _, word := range n.Codes {
		words = append(words, fmt.Sprint(int32(word)))
	}
	return strings.Join(words, " ")
}

type haarFamily struct{ c *Cascade }

func (haarFamily) traits() traits {
	return traits{name: "HAAR", norm: haar.Variance, testWords: 1, oldLayout: true}
}

func (f haarFamily) count() int           { return len(f.c.Haar) }
func (haarFamily) testText(n Node) string { return floatText(n.Threshold) }

func (f haarFamily) add(s search.Stump) {
	feature := Haar{Tilted: s.Tilted}
	for _, r := range s.Rects {
		feature.Rects = append(feature.Rects, Rect{r[0], r[1], r[2], r[3], float32(r[4])})
	}
	f.c.Haar = append(f.c.Haar, feature)
}

func (f haarFamily) validate(i int) error      { return f.c.Haar[i].validate(f.c.Width, f.c.Height) }
func (f haarFamily) write(w *xmlWriter, i int) { f.c.Haar[i].write(w) }

func (f haarFamily) read(r *reader, feature *element) {
	h := Haar{Tilted: r.flag(feature.optional("tilted"))}
	for _, e := range r.list(feature, "rects") {
		w := r.words(e, 5)
		x, y, width, height := r.integer(e, w[0]), r.integer(e, w[1]), r.integer(e, w[2]), r.integer(e, w[3])
		h.Rects = append(h.Rects, Rect{x, y, width, height, r.float(e, w[4])})
	}
	f.c.Haar = append(f.c.Haar, h)
	r.report(feature, h.validate(f.c.Width, f.c.Height))
}

func (haarFamily) readTest(r *reader, at *element, words []string, n *Node) {
	n.Threshold = r.float(at, words[0])
}

func (f haarFamily) goesLeft(e *evaluator, n *Node) bool {
	return e.value(f.c.Haar[n.Feature]) < n.Threshold
}

func (f haarFamily) lastTable() lanes.Kind {
	if slices.ContainsFunc(f.c.Haar, func(h Haar) bool { return h.Tilted }) {
		return lanes.Tilted
	}
	return lanes.Squares
}

func (f haarFamily) layOut(feature int, tables *lanes.Tables) (n lanes.Node) {
	h, kind := f.c.Haar[feature], lanes.Upright
	if h.Tilted {
		kind = lanes.Tilted
	}
	for i, r := range h.Rects {
		*(*[4]int32)(n.Places[4*i:]), n.Weights[i] = tables.Corners(kind, r.X, r.Y, r.Width, r.Height), r.Weight
	}
	n.Third = len(h.Rects) == 3
	return n
}
