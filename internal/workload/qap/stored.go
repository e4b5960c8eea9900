package qap

// This file is the checkpoint's schema. The task queue stores state and task with gob, which matches fields
// by name and silently skips those that it does not know. Each conversion below compiles only while the type has
// exactly the stored fields, so a rename fails the build. Never change a name or a type here; only add fields.
var (
	_ = struct {
		Best         incumbent
		Nodes, Tasks int64
	}(state{})
	_ = struct {
		Node node
		Best incumbent
	}(task{})
	_ = struct {
		Moves []move
		Bound int64
	}(node{})
	_ = struct{ Facility, Location, Turn uint8 }(move{})
	_ = struct {
		Cost      int64
		Locations []uint8
		Moves     []move
	}(incumbent{})
)
