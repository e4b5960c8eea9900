package cascade

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/internal/search"
)

// StageReport describes a stage on the examples that it is trained on.
type StageReport struct {
	// Stage counts from 1.
	Stage     int `json:"stage"`
	Positives int `json:"positives"`
	Negatives int `json:"negatives"`
	Trees     int `json:"trees"`
	// HitRate and FalseAlarm are the shares of those positives and negatives that the stage passes.
	HitRate    float64 `json:"hit_rate"`
	FalseAlarm float64 `json:"false_alarm"`
	// Acceptance estimates the share of the backgrounds' windows that the stages before pass.
	Acceptance float64 `json:"acceptance"`
}

// rate sets the stage's rates, and returns the highest threshold that gives the hit rate.
// The scores of the positives come first.
func (r *StageReport) rate(scores []float64, hitRate float64) (threshold float32) {
	positives, missed := scores[:r.Positives], int(float64((1-hitRate)*float64(r.Positives))+1e-9)
	threshold = float32(nthLowest(positives, min(missed, r.Positives-1)))
	passing := func(scores []float64) float64 {
		passed := 0
		for _, score := range scores {
			if score >= float64(threshold-stageTolerance) {
				passed++
			}
		}
		return float64(passed) / float64(len(scores))
	}
	r.HitRate, r.FalseAlarm = passing(positives), passing(scores[r.Positives:])
	return threshold
}

// nthLowest is the score at an index of the sorted scores. Every rank needs it in every round, and the index
// is usually small, so it sorts only the scores that are among the lowest so far.
func nthLowest(scores []float64, index int) float64 {
	lowest, limit := make([]float64, 0, 256), math.Inf(1)
	for _, score := range scores {
		if score >= limit {
			continue
		}
		if lowest = append(lowest, score); len(lowest) > 2*index+1 {
			slices.Sort(lowest)
			lowest, limit = lowest[:index+1], lowest[index]
		}
	}
	slices.Sort(lowest)
	return lowest[index]
}

// addStage appends the votes to the cascade as a stage.
func (j *job) addStage(votes []boost.Vote, threshold float32) {
	stage := Stage{Threshold: threshold}
	for _, vote := range votes {
		var tree Tree
		for _, n := range append([]boost.Node{vote.Node}, vote.Deeper...) {
			children := n.Next
			for side, leaf := range [...]float64{n.Below, n.Above} {
				if children[side] == 0 {
					children[side], tree.Leaves = -len(tree.Leaves), append(tree.Leaves, float32(leaf))
				}
			}
			node := j.nodeFor(n.Split)
			node.Left, node.Right = children[0], children[1]
			tree.Nodes = append(tree.Nodes, node)
		}
		stage.Trees = append(stage.Trees, tree)
	}
	j.cascade.Stages = append(j.cascade.Stages, stage)
}

// nodeFor returns a node without children, and adds its feature to the cascade if it is new.
func (j *job) nodeFor(split boost.Split) Node {
	stump, candidate := j.family.Stump(search.Split(split)), max(split.Candidate, 0)
	if _, known := j.numbers[candidate]; !known {
		j.numbers[candidate] = len(j.numbers)
		j.cascade.family().add(stump)
	}
	codes := cmp.Or(stump.Codes, new(boost.CodeSet))
	return Node{Feature: j.numbers[candidate], Threshold: search.RoundedUp(stump.Threshold), Codes: *codes}
}
