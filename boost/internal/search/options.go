package search

import (
	"cmp"
	"fmt"

	"github.com/gridboost/gridboost/boost/internal/kernel"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
)

// LossNamed returns what a variant of AdaBoost minimises.
func LossNamed(variant string) (simd.Loss, error) {
	switch variant {
	case "discrete":
		return simd.Error, nil
	case "real":
		return simd.Root, nil
	case "gentle":
		return simd.Squared, nil
	}
	return 0, fmt.Errorf("unknown variant %q: choose discrete, real or gentle", variant)
}

// OptionsNamed takes the names of boost.Training, with its defaults for empty ones.
func OptionsNamed(variant, method, isa string) (options kernel.Options, err error) {
	var errs [3]error
	options.Loss, errs[0] = LossNamed(cmp.Or(variant, "discrete"))
	options.Method, errs[1] = kernel.MethodNamed(method)
	options.ISA, errs[2] = simd.Named(isa)
	return options, cmp.Or(errs[:]...)
}

// CheckSize reports whether the kernel can take so many examples and candidates.
func CheckSize(examples, candidates int) error {
	switch {
	case examples > kernel.MaxExamples:
		return fmt.Errorf("%d examples are more than the limit of %d", examples, kernel.MaxExamples)
	case candidates < 1 || candidates > kernel.MaxFeatures:
		return fmt.Errorf("%d features are out of range: the limit is %d", candidates, kernel.MaxFeatures)
	}
	return nil
}
