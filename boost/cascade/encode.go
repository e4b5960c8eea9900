package cascade

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// Encode returns the cascade in OpenCV's current XML layout. Equal cascades give equal bytes.
func (c *Cascade) Encode() ([]byte, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	return storage("opencv-cascade-classifier", func(w *xmlWriter) {
		c.writeParams(w)
		w.integer("stageNum", len(c.Stages))
		w.list("stages", len(c.Stages), func(i int) {
			stage := c.Stages[i]
			w.integer("maxWeakCount", len(stage.Trees))
			w.value("stageThreshold", floatText(stage.Threshold))
			w.list("weakClassifiers", len(stage.Trees), func(j int) { c.writeTree(w, stage.Trees[j]) })
		})
		w.list("features", c.family().count(), func(i int) { c.family().write(w, i) })
	}), nil
}

// modes has OpenCV's name for each set of Haar features.
var modes = map[string]string{"paper": "BASIC", "basic": "BASIC", "core": "CORE", "all": "ALL"}

func (c *Cascade) writeParams(w *xmlWriter) {
	r, family := c.Recipe, c.family().traits()
	share := func(name string, value float64) { w.value(name, strconv.FormatFloat(value, 'g', 12, 64)) }
	w.value("stageType", "BOOST")
	w.value("featureType", family.name)
	w.integer("height", c.Height)
	w.integer("width", c.Width)
	w.within("stageParams", func() {
		if name, known := boostTypes[r.Variant]; known {
			w.value("boostType", name)
		}
		share("minHitRate", r.HitRate)
		share("maxFalseAlarm", r.FalseAlarm)
		share("weightTrimRate", 1-r.Trim)
		w.integer("maxDepth", r.Depth)
		w.integer("maxWeakCount", r.MaxTrees)
	})
	w.within("featureParams", func() {
		w.integer("maxCatCount", family.categories)
		w.integer("featSize", 1)
		if mode, known := modes[r.Features]; known && family.onlySet == "" {
			w.value("mode", mode)
		}
	})
}

func (c *Cascade) writeTree(w *xmlWriter, t Tree) {
	if n := t.Nodes[0]; len(t.Nodes) == 1 { // OpenCV takes a stump's first leaf for the left one.
		t.Leaves = []float32{t.Leaves[-n.Left], t.Leaves[-n.Right]}
		n.Left, n.Right = 0, -1
		t.Nodes = []Node{n}
	}
	var nodes, leaves []string
	for _, n := range t.Nodes {
		nodes = append(nodes, fmt.Sprint(n.Left, n.Right, n.Feature), c.family().testText(n))
	}
	for _, leaf := range t.Leaves {
		leaves = append(leaves, floatText(leaf))
	}
	w.value("internalNodes", strings.Join(nodes, " "))
	w.value("leafValues", strings.Join(leaves, " "))
}

func (f Haar) write(w *xmlWriter) {
	w.within("rects", func() {
		for _, r := range f.Rects {
			w.value("_", fmt.Sprintf("%d %d %d %d %s", r.X, r.Y, r.Width, r.Height, floatText(r.Weight)))
		}
	})
	if f.Tilted {
		w.integer("tilted", 1)
	} else {
		w.integer("tilted", 0)
	}
}

// floatText has nine digits, which survive being read as a double first, and always a point.
func floatText(value float32) string {
	if short := strconv.FormatFloat(float64(value), 'g', 9, 64); !strings.ContainsAny(short, ".e") {
		return short + "."
	}
	return strconv.FormatFloat(float64(value), 'e', 8, 64)
}

// xmlWriter indents elements by their depth.
type xmlWriter struct {
	file  bytes.Buffer
	depth int
}

// storage returns a file with one element of OpenCV's type.
func storage(typeID string, content func(*xmlWriter)) []byte {
	w := &xmlWriter{depth: 1}
	fmt.Fprintf(&w.file, "<?xml version=\"1.0\"?>\n<opencv_storage>\n<cascade type_id=%q>\n", typeID)
	content(w)
	w.file.WriteString("</cascade>\n</opencv_storage>\n")
	return w.file.Bytes()
}

func (w *xmlWriter) line(text string) { fmt.Fprintf(&w.file, "%*s%s\n", 2*w.depth, "", text) }

func (w *xmlWriter) value(name, text string) { w.line("<" + name + ">" + text + "</" + name + ">") }

func (w *xmlWriter) integer(name string, value int) { w.value(name, strconv.Itoa(value)) }

func (w *xmlWriter) within(name string, content func()) {
	w.line("<" + name + ">")
	w.depth++
	content()
	w.depth--
	w.line("</" + name + ">")
}

func (w *xmlWriter) list(name string, items int, item func(int)) {
	w.within(name, func() {
		for i := range items {
			w.within("_", func() { item(i) })
		}
	})
}
