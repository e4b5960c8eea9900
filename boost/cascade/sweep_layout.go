package cascade

import (
	"slices"

	"github.com/gridboost/gridboost/boost/internal/lanes"
)

func (c *Cascade) lastTable() lanes.Kind {
	switch {
	case c.UsesLBP:
		return lanes.Upright
	case slices.ContainsFunc(c.Haar, func(f Haar) bool { return f.Tilted }):
		return lanes.Tilted
	}
	return lanes.Squares
}

// layOut turns features into places in the tables.
func (c *Cascade) layOut(tables *lanes.Tables) []lanes.Stage {
	stages := make([]lanes.Stage, len(c.Stages))
	for i, stage := range c.Stages {
		nodes := make([]lanes.Node, 0, len(stage.Trees))
		for _, tree := range stage.Trees {
			for number, n := range tree.Nodes {
				node := c.placed(n.Feature, tables)
				node.Threshold, node.Codes = n.Threshold, n.Codes
				node.Left, node.Right, node.Last = tree.step(n.Left), tree.step(n.Right), number == len(tree.Nodes)-1
				if number > 0 {
					node.Self = lanes.ToNode(number)
				}
				nodes = append(nodes, node)
			}
		}
		stages[i] = lanes.Stage{UsesLBP: c.UsesLBP, Nodes: nodes, Least: float64(stage.Threshold - stageTolerance)}
	}
	return stages
}

func (t Tree) step(child int) lanes.Step {
	if child > 0 {
		return lanes.ToNode(child)
	}
	return lanes.ToLeaf(t.Leaves[-child])
}

func (c *Cascade) placed(feature int, tables *lanes.Tables) (n lanes.Node) {
	if c.UsesLBP {
		f := c.LBP[feature]
		for i := range 4 {
			n.Places[i], n.Places[4+i] = tables.Place(lanes.Upright, 0, f[1]+i*f[3]), tables.Place(lanes.Upright, f[0]+i*f[2], 0)
		}
		return n
	}
	f, kind := c.Haar[feature], lanes.Upright
	if f.Tilted {
		kind = lanes.Tilted
	}
	for i, r := range f.Rects {
		*(*[4]int32)(n.Places[4*i:]), n.Weights[i] = tables.Corners(kind, r.X, r.Y, r.Width, r.Height), r.Weight
	}
	n.Third = len(f.Rects) == 3
	return n
}
