package cascade

import (
	"errors"
	"fmt"
	"slices"
)

// maxArea keeps the sum of a window's squared pixels within 32 bits.
const maxArea = 1 << 16

// validate reports what would make evaluation fail. A cascade without stages is valid.
func (c *Cascade) validate() error {
	if err := c.validateWindow(); err != nil {
		return err
	}
	for i := range c.family().count() {
		if err := c.family().validate(i); err != nil {
			return fmt.Errorf("feature %d: %w", i, err)
		}
	}
	for i, stage := range c.Stages {
		if !finite(stage.Threshold) || len(stage.Trees) == 0 {
			return fmt.Errorf("stage %d needs a finite threshold and a tree", i)
		}
		for j, tree := range stage.Trees {
			if err := tree.validate(c.family().count()); err != nil {
				return fmt.Errorf("stage %d, tree %d: %w", i, j, err)
			}
		}
	}
	return nil
}

func (c *Cascade) validateWindow() error {
	if c.Width < 3 || c.Height < 3 || c.Width > maxArea/c.Height {
		return fmt.Errorf("a window of %dx%d is out of range: it takes at least 3x3, and at most %d pixels",
			c.Width, c.Height, maxArea)
	}
	return nil
}

func (f Haar) validate(width, height int) error {
	if len(f.Rects) < 1 || len(f.Rects) > 3 {
		return fmt.Errorf("a Haar feature has 1 to 3 rectangles, not %d", len(f.Rects))
	}
	for _, r := range f.Rects {
		kind, left, bottom := "rectangle", r.X, r.Y+r.Height
		if f.Tilted {
			kind, left, bottom = "tilted rectangle", r.X-r.Height, bottom+r.Width
		}
		outOfRange := min(r.X, r.Y, r.Width, r.Height, left) < 0 || max(r.X, r.Y, r.Width, r.Height) > maxArea
		if outOfRange || r.X+r.Width > width || bottom > height {
			return fmt.Errorf("the %s %d %d %d %d is not inside the %dx%d window",
				kind, r.X, r.Y, r.Width, r.Height, width, height)
		}
		if !finite(r.Weight) {
			return errors.New("a rectangle's weight is not finite")
		}
	}
	return nil
}

func (t Tree) validate(features int) error {
	if len(t.Nodes) == 0 || len(t.Leaves) != len(t.Nodes)+1 {
		return fmt.Errorf("a tree has %d nodes and %d leaves: it needs a node, and one leaf more than nodes",
			len(t.Nodes), len(t.Leaves))
	}
	for i, n := range t.Nodes {
		if n.Feature < 0 || n.Feature >= features {
			return fmt.Errorf("there is no feature %d: the cascade has %d", n.Feature, features)
		}
		if !finite(n.Threshold) {
			return errors.New("a node's threshold is not finite")
		}
		for _, child := range [...]int{n.Left, n.Right} {
			if child > 0 && child <= i || child >= len(t.Nodes) || child <= -len(t.Leaves) {
				return fmt.Errorf("node %d has the child %d, which is neither a later node nor a leaf", i, child)
			}
		}
	}
	if slices.ContainsFunc(t.Leaves, func(leaf float32) bool { return !finite(leaf) }) {
		return errors.New("a leaf is not finite")
	}
	return nil
}
