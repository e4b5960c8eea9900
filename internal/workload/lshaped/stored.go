package lshaped

import "github.com/gridboost/gridboost/internal/workload/simplex"

// This file is the checkpoint's schema. The task queue stores state and task with gob, which matches fields
// by name and silently skips those that it does not know. Each conversion below compiles only while the type has
// exactly the stored fields, so a rename fails the build. Never change a name or a type here; only add fields.
var (
	_ = struct {
		Master                                                master
		Points                                                []*point
		Fresh                                                 []cut
		Best                                                  []float64
		Lower, Upper, Size                                    float64
		Feasible, Falls, Finished                             bool
		Iterations, Improved, OptimalityCuts, FeasibilityCuts int
	}(state{})
	_ = struct {
		Iteration, Cluster int
		X                  []float64
		Ray                bool
	}(task{})
	_ = struct {
		Proposal              proposal
		Iteration, Back       int
		Values                []float64
		Infeasible, Unbounded bool
	}(point{})
	_ = struct {
		Cuts  []cut
		Basis []simplex.Position
	}(master{})
	_ = struct {
		Function    affine
		Cluster     int
		Feasibility bool
		Position    simplex.Position
		Used        int
	}(cut{})
	_ = struct {
		X         []float64
		Ray       bool
		Estimates []float64
		Bound     float64
	}(proposal{})
	_ = struct {
		Constant float64
		Slope    []float64
	}(affine{})
)
