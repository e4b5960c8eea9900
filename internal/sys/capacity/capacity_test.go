package capacity

import (
	"fmt"
	"math"
	"testing"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestWorkersWorthUsing(t *testing.T) {
	blast := Load{Chunks: 128, Seconds: 128 * 598.42, Longest: 128 * 598.42 / 14.6, Message: 55.8 / 112.5}
	for workers, want := range map[int]float64{2: 38331.12, 4: 19166.80, 8: 9586.13, 16: 4798.77, 32: 2411.04} {
		near(t, fmt.Sprint("the time on ", workers), blast.Time(workers), want, 0.01)
	}
	near(t, "the efficiency", blast.Efficiency(16), 0.9976, 0.0001)
	near(t, "the index", blast.index(16), 4810.2, 0.1)
	byLongest, byMaster, byIndex := blast.limits()
	near(t, "the limit of the longest chunk", byLongest, 14.6, 0.01)
	near(t, "the limit of the master", byMaster, 1206, 0.5)
	near(t, "the least index", byIndex, 227, 0.5)
	near(t, "the choice", float64(blast.Worthwhile()), 14, 0)
	blast.Divisible = true
	near(t, "the choice for divisible work", float64(blast.Worthwhile()), 227, 0)
}
