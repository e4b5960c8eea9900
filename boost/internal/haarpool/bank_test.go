package haarpool

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
)

func pixelSum(f haar.Feature, pixels []uint8, width int) (sum int) {
	for _, r := range f {
		for y := r[1]; y < r[1]+r[3]; y++ {
			for _, pixel := range pixels[y*width+r[0]:][:r[2]] {
				sum += r[4] * int(pixel)
			}
		}
	}
	return sum
}

func scaleOf(norm haar.Normalization, pixels []uint8, width, height int) float32 {
	if norm == haar.None {
		return 1
	}
	var area, sum, squares float64
	for i, pixel := range pixels {
		if x, y, p := i%width, i/width, float64(pixel); x > 0 && y > 0 && x < width-1 && y < height-1 {
			area, sum, squares = area+1, sum+p, squares+p*p
		}
	}
	if area*squares == sum*sum {
		return 0
	}
	return float32(1 / math.Sqrt(area*squares-sum*sum))
}

// checkValues holds Window, and Bank on every instruction set, against sums of pixels.
func checkValues(t *testing.T, pool *Pool, images haar.Images, features ...int) {
	t.Helper()
	n := images.Len()
	for _, norm := range []haar.Normalization{haar.None, haar.Variance} {
		window, want := NewWindow(images.Width, images.Height, norm), map[int][]float32{}
		for i := range n {
			window.Load(images.At(i))
			scale := scaleOf(norm, images.At(i), images.Width, images.Height)
			for _, feature := range features {
				f := pool.Append(nil, feature)
				value := float32(pixelSum(f, images.At(i), images.Width)) * scale
				if want[feature] = append(want[feature], value); window.Value(f, false) != value {
					t.Fatalf("%s, image %d, %v: the window gives %v, want %v",
						norm, i, f, window.Value(f, false), value)
				}
			}
		}
		for _, isa := range simd.Available() {
			bank, _ := NewBank(pool, images, norm, isa, search.Private)
			got := make([]float32, simd.Padded(n))
			for _, feature := range features {
				bank.Values(feature, got)
				for i, value := range want[feature] {
					if got[i] != value {
						t.Fatalf("%s, %s, image %d, %v: the bank gives %v, want %v",
							norm, isa, i, pool.Append(nil, feature), got[i], value)
					}
				}
			}
		}
	}
}

func TestEveryFeatureOfOblongWindows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][3]int{{3, 4, 5}, {9, 5, 33}, {6, 11, 70}} {
		images := haar.Images{Width: size[0], Height: size[1], Pixels: make([]uint8, size[0]*size[1]*size[2])}
		for i := range images.Pixels {
			images.Pixels[i] = uint8(random.Uint32())
		}
		for i, grey := range []uint8{0, 91, 255} {
			for at := range images.At(i) {
				images.At(i)[at] = grey
			}
		}
		pool := newPool(t, "basic", images.Width, images.Height)
		checkValues(t, pool, images, random.Perm(pool.Len())...)
	}
}

// extremes returns, for each feature, the images that give it its greatest and its least sum.
func extremes(pool *Pool, features ...int) haar.Images {
	images := haar.Images{Width: pool.width, Height: pool.height}
	for _, feature := range features {
		weights := make([]int, pool.width*pool.height)
		for _, r := range pool.Append(nil, feature) {
			for i := range r[2] * r[3] {
				weights[(r[1]+i/r[2])*pool.width+r[0]+i%r[2]] += r[4]
			}
		}
		for _, sign := range []int{1, -1} {
			for _, w := range weights {
				images.Pixels = append(images.Pixels, uint8(255*min(1, max(0, sign*w+1))))
			}
		}
	}
	return images
}

func TestExtremeSums(t *testing.T) {
	// Sums stop fitting into 16 bits at a footprint of 258 pixels.
	pool := newPool(t, "basic", 24, 24)
	var features []int
	for _, r := range pool.runs {
		if f := pool.Append(nil, r.first); f[0][2]*f[0][3] > 245 && f[0][2]*f[0][3] < 275 {
			features = append(features, r.first)
		}
	}
	checkValues(t, pool, extremes(pool, features...), features...)

	// Each shape's last feature is its largest.
	pool = newPool(t, "basic", haar.MaxSide, haar.MaxSide)
	features = []int{0, pool.Len() - 1}
	for i, r := range pool.runs[1:] {
		if r.shape != pool.runs[i].shape {
			features = append(features, r.first-1)
		}
	}
	checkValues(t, pool, extremes(pool, features...), features...)
}
