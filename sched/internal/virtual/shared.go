package virtual

import "slices"

// sharedValue is something read-only that every rank would build for itself, with the processor time that this takes.
type sharedValue struct {
	version int
	value   any
	seconds float64
}

// keptVersions allows for ranks that are one version behind the others.
const keptVersions = 2

// Shared builds a value on the first rank that asks for it, and charges the others the same time.
func Shared[T any](r *Rank, name string, version int, build func() T) T {
	w := r.world
	if i := slices.IndexFunc(w.shared[name], func(s sharedValue) bool { return s.version == version }); i >= 0 {
		r.Charge(w.shared[name][i].seconds / r.Speed)
		value, _ := w.shared[name][i].value.(T) // A nil interface has no type to assert.
		return value
	}
	since := r.Now()
	value := build()
	values := append(w.shared[name], sharedValue{version, value, (r.Now() - since) * r.Speed})
	w.shared[name] = slices.Delete(values, 0, max(0, len(values)-keptVersions))
	return value
}
