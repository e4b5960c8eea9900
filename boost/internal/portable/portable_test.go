package portable

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestCloseToPackageMath(t *testing.T) {
	check := func(name string, x, got, want float64) {
		t.Helper()
		if !(math.Abs(got-want) <= 1e-15*math.Abs(want)) {
			t.Fatalf("%s(%v) = %v, want %v", name, x, got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		x := math.Ldexp(1400*random.Float64()-700, -random.IntN(50))
		y := math.Exp(x)
		check("Exp", x, Exp(x), y)
		check("Log", y, Log(y), math.Log(y))
	}
	check("Log", math.MaxFloat64, Log(math.MaxFloat64), 1024*math.Ln2)
	check("Log", math.SmallestNonzeroFloat64, Log(math.SmallestNonzeroFloat64), -1074*math.Ln2)
	if Exp(0) != 1 || Log(1) != 0 {
		t.Errorf("Exp(0) = %v and Log(1) = %v", Exp(0), Log(1))
	}
}
