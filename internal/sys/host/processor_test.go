package host

import (
	"testing"
	"testing/fstest"
)

func TestProcessorAndBinding(t *testing.T) {
	root := fstest.MapFS{"proc/cpuinfo": {Data: []byte("model\t\t: 85\nmodel name\t: Chip: 2 GHz\nmodel name\t: B\n")}}
	if name, none := processorName(root), processorName(fstest.MapFS{}); name != "Chip: 2 GHz" || none != "" {
		t.Errorf("got %q and %q", name, none)
	}
	if got := CPUList([]int{0, 1, 2, 3, 8, 10, 11}); got != "0-3,8,10-11" {
		t.Errorf("got %q", got)
	}
}
