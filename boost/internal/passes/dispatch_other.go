//go:build !amd64 || purego

package passes

const hasAssembly = false

// These are never called. The passes call the assembly by name, as the arguments of a call through a
// variable would have to be allocated.
var (
	markBelowAVX2  func(*uint8, *float32, int, float32)
	neighboursAVX2 func(*[2][Group]float32, *float32, int, float32)
	weighAVX2      func(*[2][2]float64, *float64, *int32, *uint8, *uint8, int) (int32, int32)
	reweighAVX2    func(*float64, *float64, *uint8, *uint8, int, *[2][2]float64, *[2]float64) (float64, int)
	normalizeAVX2  func(*float64, *int32, *uint8, int, float64, float64, float64, float64) (int32, int32)
)
