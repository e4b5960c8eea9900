package boost

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/digest"
	"github.com/gridboost/gridboost/boost/internal/families"
	"github.com/gridboost/gridboost/boost/internal/search"
	"github.com/gridboost/gridboost/comm"
	"github.com/gridboost/gridboost/sched/farm"
)

// Examples are labelled images.
type Examples struct {
	_ struct{} // literals must name their fields

	haar.Images
	// Positive has the label of each image. Both classes must be among them.
	Positive []bool
	// Classes names the negative and the positive class.
	Classes [2]string
	// Validation, unless nil, has held-out images of the same size, on which TrainImages measures each round and
	// calibrates the probabilities.
	Validation *Examples
}

// TrainImages boosts stumps on image features. Every rank calls it; only rank 0 calls load, and
// only rank 0 gets a Result. For one process, pass local.New(1)[0].
func TrainImages(ctx context.Context, c comm.Comm, t Training, load func() (*Examples, error)) (*Result, error) {
	return t.run(ctx, c, func(t Training) (*input, error) {
		e, err := load()
		if err != nil {
			return nil, err
		}
		return t.packImages(e)
	})
}

// packImages checks the examples, and lays them out in three parts: the model's head, labels and pixels.
func (t Training) packImages(e *Examples) (*input, error) {
	pool, err := families.NewPool(t.Features, t.Normalize, e.Width, e.Height)
	if err != nil {
		return nil, err
	}
	if n := len(e.Positive); len(e.Pixels) != n*e.Width*e.Height {
		return nil, fmt.Errorf("%d pixels are not %d images of %dx%d", len(e.Pixels), n, e.Width, e.Height)
	}
	labels := make([]byte, len(e.Positive))
	for i, positive := range e.Positive {
		labels[i] = byte(bit(positive))
	}
	head := Head{
		Format: modelFormat, Window: [2]int{e.Width, e.Height}, Normalize: pool.Normalization(),
		Classes: e.Classes[:], Variant: t.Variant, Features: cmp.Or(t.Features, families.Default),
	}
	identity := map[string]string{
		dataName:            digest.Of(fmt.Appendf(nil, "%dx%d\n", e.Width, e.Height), labels, e.Pixels),
		"the feature set":   head.Features,
		"the normalization": string(head.Normalize),
	}
	held, errHeld := e.validation()
	text, err := json.Marshal(head)
	return &input{
		kind: imageKind, parts: [][]byte{text, labels, e.Pixels}, demand: pool.Demand(e.Len()), identity: identity,
		validation: held,
	}, cmp.Or(errHeld, err)
}

func (t Training) openImages(parts [][]byte, place farm.Place) (*dataset, error) {
	d := &dataset{labels: make([]int, len(parts[1]))}
	if err := json.Unmarshal(parts[0], &d.head); err != nil {
		return nil, err
	}
	for i, label := range parts[1] {
		d.labels[i] = int(label)
	}
	images := haar.Images{Width: d.head.Window[0], Height: d.head.Window[1], Pixels: parts[2]}
	options, errOptions := t.kernelOptions()
	pool, err := families.NewPool(t.Features, t.Normalize, images.Width, images.Height)
	if err = cmp.Or(errOptions, err); err != nil {
		return nil, err
	}
	d.demand = pool.Demand(images.Len())
	d.family, err = pool.Bind(images, options.ISA, search.SharedAlloc(place, "integral images", 0))
	return d, err
}
