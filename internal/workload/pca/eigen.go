package pca

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"
)

const epsilon = 0x1p-52

// leading returns the k largest eigenvalues of a covariance, and their vectors.
func leading(a *mat.SymDense, k int) (values []float64, vectors [][]float64, err error) {
	const smallest = 64 // below it, finding all vectors takes no time
	if a.SymmetricDim() >= smallest {
		if values, vectors, found := leadingByIteration(a, k); found {
			return values, vectors, nil
		}
	}
	return leadingOfAll(a, k)
}

func leadingOfAll(a *mat.SymDense, k int) (values []float64, vectors [][]float64, err error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		return nil, nil, errors.New("the search for eigenvalues did not converge")
	}
	var all mat.Dense
	eigen.VectorsTo(&all)
	ascending := eigen.Values(nil)
	for i := len(ascending) - 1; len(values) < k; i-- {
		values, vectors = append(values, ascending[i]), append(vectors, mat.Col(nil, i, &all))
	}
	return values, vectors, nil
}

// leadingByIteration finds only the wanted vectors, by inverse iteration on the tridiagonal form.
// It gives up if one of them does not pass its check.
func leadingByIteration(a *mat.SymDense, k int) (values []float64, vectors [][]float64, found bool) {
	n, scale := a.SymmetricDim(), a.Trace()
	if scale < 0x1p-900 {
		return nil, nil, false
	}
	var reflectors mat.Dense
	reflectors.CloneFrom(a)
	reflectors.Scale(1/scale, &reflectors)
	t, factors := toTridiagonal(&reflectors)
	values = slices.Clone(t.diagonal)
	if !(gonum.Implementation{}).Dsterf(n, values, slices.Clone(t.offDiagonal)) {
		return nil, nil, false
	}
	slices.Reverse(values)
	for _, value := range values[:k] {
		vector := t.eigenvector(value, values[0], vectors)
		if vector == nil {
			return nil, nil, false
		}
		vectors = append(vectors, vector)
	}
	for i, factor := range factors {
		reflector := reflectors.RawRowView(i + 1)[:i+1]
		for _, v := range vectors {
			floats.AddScaled(v[:i+1], -factor*floats.Dot(reflector, v[:i+1]), reflector)
		}
	}
	floats.Scale(scale, values)
	return values[:k], vectors, true
}

type tridiagonal struct{ diagonal, offDiagonal []float64 }

// toTridiagonal applies Householder reflections, and leaves their vectors below a's diagonal.
// It is LAPACK's dsytd2 along rows, where gonum has vector instructions.
func toTridiagonal(a *mat.Dense) (t tridiagonal, factors []float64) {
	n, _ := a.Dims()
	t, factors = tridiagonal{make([]float64, n), make([]float64, n-1)}, make([]float64, n-1)
	scratch := make([]float64, n)
	for i := n - 2; i >= 0; i-- {
		v, w := a.RawRowView(i + 1)[:i+1], scratch[:i+1]
		t.offDiagonal[i], factors[i] = gonum.Implementation{}.Dlarfg(i+1, v[i], v[:i], 1)
		v[i] = 1
		for j := range v {
			row := a.RawRowView(j)[:j+1]
			w[j] = floats.Dot(row, v[:j+1])
			floats.AddScaled(w[:j], v[j], row[:j])
		}
		floats.Scale(factors[i], w)
		floats.AddScaled(w, -factors[i]/2*floats.Dot(w, v), v)
		for j := range v {
			row := a.RawRowView(j)[:j+1]
			floats.AddScaled(row, -v[j], w[:j+1])
			floats.AddScaled(row, -w[j], v[:j+1])
		}
	}
	for i := range n {
		t.diagonal[i] = a.At(i, i)
	}
	return t, factors
}

// eigenvector returns a vector orthogonal to the earlier ones, which matters for equal values, or nil on failure.
func (t tridiagonal) eigenvector(value, largest float64, earlier [][]float64) []float64 {
	const fewestSteps, mostSteps = 2, 8
	n := len(t.diagonal)
	v := randomVector(n, uint64(len(earlier)))
	for step := 1; step <= mostSteps; step++ {
		shifted := slices.Clone(t.diagonal)
		// The shift lies beyond the rounding errors, so that equal values are amplified alike.
		floats.AddConst(-value-float64(float64(n)/math.Pi*epsilon*largest), shifted)
		solved := gonum.Implementation{}.Dgtsv(n, 1, slices.Clone(t.offDiagonal), shifted, slices.Clone(t.offDiagonal),
			v, 1)
		if !solved || !orthonormalise(v, earlier) {
			return nil
		}
		if step >= fewestSteps && t.residual(value, v) <= 4*float64(n)*epsilon*largest {
			return v
		}
	}
	return nil
}

func (t tridiagonal) residual(value float64, v []float64) float64 {
	r := floats.MulTo(make([]float64, len(v)), t.diagonal, v)
	floats.AddScaled(r, -value, v)
	for i, e := range t.offDiagonal {
		r[i], r[i+1] = math.FMA(e, v[i+1], r[i]), math.FMA(e, v[i], r[i+1])
	}
	return floats.Norm(r, 2)
}

// orthonormalise takes from v its parts along the others, and gives it length 1. It reports whether
// anything was left: if a second round takes much too, the first left only rounding errors.
func orthonormalise(v []float64, others [][]float64) bool {
	var length float64
	for range 2 {
		for _, other := range others {
			floats.AddScaled(v, -floats.Dot(v, other), other)
		}
		if length = floats.Norm(v, 2); !(length > 0x1p-1000 && length <= math.MaxFloat64) {
			return false
		}
		floats.Scale(1/length, v)
	}
	return length > 0.5
}

// randomVector is a vector that is unlikely to be orthogonal to any given one.
func randomVector(n int, seed uint64) []float64 {
	random, v := rand.NewPCG(seed, 1), make([]float64, n)
	for i := range v {
		v[i] = float64(int64(random.Uint64())) * 0x1p-63
	}
	return v
}
