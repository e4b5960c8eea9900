package cascade

import "fmt"

// EncodeOld returns a Haar cascade in the XML layout of OpenCV 1, which other libraries read too.
func (c *Cascade) EncodeOld() ([]byte, error) {
	if family := c.family().traits(); !family.oldLayout {
		return nil, fmt.Errorf("the old XML layout holds only Haar cascades, and this one has %s features", family.name)
	}
	if err := c.validate(); err != nil {
		return nil, err
	}
	return storage("opencv-haar-classifier", func(w *xmlWriter) {
		w.value("size", fmt.Sprint(c.Width, c.Height))
		w.list("stages", len(c.Stages), func(i int) {
			stage := c.Stages[i]
			w.list("trees", len(stage.Trees), func(j int) { c.writeOldTree(w, stage.Trees[j]) })
			w.value("stage_threshold", floatText(stage.Threshold))
			w.integer("parent", i-1)
			w.integer("next", -1)
		})
	}), nil
}

func (c *Cascade) writeOldTree(w *xmlWriter, t Tree) {
	child := func(side string, at int) {
		if at > 0 {
			w.integer(side+"_node", at)
		} else {
			w.value(side+"_val", floatText(t.Leaves[-at]))
		}
	}
	for _, n := range t.Nodes {
		w.within("_", func() {
			w.within("feature", func() { c.Haar[n.Feature].write(w) })
			w.value("threshold", floatText(n.Threshold))
			child("left", n.Left)
			child("right", n.Right)
		})
	}
}

// oldLayout takes the stages in their order and ignores parent and next, as OpenCV does.
func (d *decoder) oldLayout(top *element) {
	size := d.child(top, "size")
	sides := d.words(size, 2)
	d.Width, d.Height = d.integer(size, sides[0]), d.integer(size, sides[1])
	d.report(size, d.validateWindow())
	d.addStages(top, "stage_threshold", "trees", d.oldTree)
}

func (d *decoder) oldTree(tree *element) (t Tree) {
	child := func(node *element, side string) int {
		if later := node.find(side + "_node"); later != nil {
			at := d.integerIn(later)
			if at <= 0 {
				d.fail(later, "<%s> is %d, which is not a later node", later.name, at)
			}
			return at
		}
		t.Leaves = append(t.Leaves, d.floatIn(d.child(node, side+"_val")))
		return 1 - len(t.Leaves)
	}
	for _, e := range tree.children {
		d.family().read(&d.reader, d.child(e, "feature"))
		n := Node{Feature: len(d.Haar) - 1, Threshold: d.floatIn(d.child(e, "threshold"))}
		n.Left, n.Right = child(e, "left"), child(e, "right")
		t.Nodes = append(t.Nodes, n)
	}
	d.report(tree, t.validate(d.family().count()))
	return t
}
