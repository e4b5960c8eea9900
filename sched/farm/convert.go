package farm

import (
	"cmp"
	"errors"
	"iter"
)

// Map is for App.Load. It has the workers run App.Convert on the inputs side by side, and passes the outputs
// to take in the order of the inputs. Rank 0 converts what no worker can. An error of any of them ends it.
func (p Place) Map(inputs iter.Seq2[[]byte, error], take func(output []byte) error) error {
	d := p.driver
	if d == nil || d.app.Convert == nil {
		return errors.New("there is no App.Convert to map with")
	}
	type conversion struct {
		input []byte
		call  *call // It is nil if there are no workers.
	}
	var pending []conversion
	// The number under way grows as long as the largest input and output so far leave room for it.
	window, largest := 1, 1
	finish := func() error {
		oldest, output, err := pending[0], []byte(nil), errCalleeLost
		if pending[0], pending = (conversion{}), pending[1:]; oldest.call != nil {
			output, err = d.replyTo(oldest.call)
		}
		if errors.Is(err, errCalleeLost) {
			output, err = d.app.Convert(oldest.input, d.place())
		}
		if err = cmp.Or(err, d.calls.err()); err != nil {
			return err
		}
		largest = max(largest, len(oldest.input)+len(output))
		room := int(cmp.Or(p.Memory, 1<<30)/8) / largest
		window = max(1, min(window+1, room, 2*len(d.converters), mostCalls))
		return take(output)
	}
	count := 0
	for input, err := range inputs {
		next := conversion{input: input}
		if err == nil && len(d.converters) > 0 {
			next.call = d.call(d.converters[count%len(d.converters)], tagConvert, input)
		}
		for count, pending = count+1, append(pending, next); err == nil && len(pending) >= window; {
			err = finish()
		}
		if err != nil {
			return err
		}
	}
	for len(pending) > 0 {
		if err := finish(); err != nil {
			return err
		}
	}
	return nil
}

// convertUntil runs App.Convert for rank 0 until the condition holds.
func (w *worker) convertUntil(condition func() bool) error {
	for {
		if err := w.until(func() bool { return len(w.inputs) > 0 || condition() }); err != nil || condition() {
			return err
		}
		var output []byte
		var refusal error
		input, place := w.inputs[0], w.place()
		w.inputs[0], w.inputs = nil, w.inputs[1:]
		err := w.await(func() error {
			output, refusal = w.app.Convert(input, place)
			return nil
		})
		if err != nil {
			return err
		}
		w.reply(0, output, refusal)
	}
}
