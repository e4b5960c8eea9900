package cascade

import "github.com/gridboost/gridboost/boost/internal/lanes"

// layOut turns the stages into the form that package lanes runs on these tables.
func (c *Cascade) layOut(tables *lanes.Tables) []lanes.Stage {
	stages, testsCodes := make([]lanes.Stage, len(c.Stages)), c.family().traits().categories > 0
	for i, stage := range c.Stages {
		nodes := make([]lanes.Node, 0, len(stage.Trees))
		for _, tree := range stage.Trees {
			for number, n := range tree.Nodes {
				node := c.family().layOut(n.Feature, tables)
				node.Threshold, node.Codes = n.Threshold, n.Codes
				node.Left, node.Right = tree.step(n.Left), tree.step(n.Right)
				node.Last = number == len(tree.Nodes)-1
				if number > 0 {
					node.Self = lanes.ToNode(number)
				}
				nodes = append(nodes, node)
			}
		}
		stages[i] = lanes.Stage{UsesLBP: testsCodes, Nodes: nodes, Least: float64(stage.Threshold - stageTolerance)}
	}
	return stages
}

func (t Tree) step(child int) lanes.Step {
	if child > 0 {
		return lanes.ToNode(child)
	}
	return lanes.ToLeaf(t.Leaves[-child])
}
