// Package cascade trains Viola-Jones detectors, reads and writes them as OpenCV's XML, and runs them.
// It needs no cgo.
//
// [Train] learns a [Cascade] from crops of an object and from backgrounds, in one process or on the
// ranks of an MPI job. [Read] and [Decode] take OpenCV's files, [Cascade.Encode] writes them, and
// [Cascade.Detect] finds objects in a picture.
//
// Structs may gain fields, so name the fields in their literals.
package cascade

import (
	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/lbp"
)

// Cascade accepts a window that passes all its stages. It has features of one kind.
type Cascade struct {
	// Width and Height are the window's, and so those of the smallest object that is found.
	Width, Height int
	Stages        []Stage
	// UsesLBP says that nodes index LBP, and not Haar.
	UsesLBP bool
	Haar    []Haar
	LBP     []lbp.Feature
	// Recipe plays no part in detection.
	Recipe Recipe
}

// Stage passes a window if the sum of its trees is at least Threshold, less a tolerance of 0.00001.
type Stage struct {
	Threshold float32
	Trees     []Tree
}

// Tree is a weak classifier. A stump has one node, whose children are 0 and -1.
type Tree struct {
	Nodes  []Node
	Leaves []float32
}

// Node sends a window left if the Haar value is less than Threshold, or the LBP code is among Codes.
type Node struct {
	// Left and Right are later nodes if positive, and else leaves, negated.
	Left, Right int
	// Feature indexes the cascade's Haar or LBP.
	Feature   int
	Threshold float32
	Codes     boost.CodeSet
}

// Haar is a weighted sum over up to three rectangles, divided by the window's contrast.
type Haar struct {
	Rects  []Rect
	Tilted bool
}

// Rect is one rectangle of a Haar feature. If tilted, X and Y are its top corner.
type Rect struct {
	X, Y, Width, Height int
	Weight              float32
}

// Recipe is how each stage is trained. Settings has its defaults.
type Recipe struct {
	_ struct{} // literals must name their fields

	// Features is basic, core, all, paper or lbp.
	Features string
	Variant  boost.Variant
	// HitRate is the least share of the positives that a stage passes.
	HitRate float64
	// FalseAlarm is the share of the negatives that a stage may pass.
	FalseAlarm float64
	// MaxTrees ends a stage that has not reached that share.
	MaxTrees int
	// Depth and Trim are as in boost.Settings.
	Depth int
	Trim  float64
}

const stageTolerance float32 = 1e-5
