package taskqueue

import (
	"crypto/sha256"
	"encoding"
	"encoding/gob"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
)

// Fingerprint is a hash of what gob would send of some values, and goes into checkpoints. Gob's own
// bytes would not do: they vary with the order of maps, with the names of types, and with the types
// that the program has encoded before. Fields may be reordered, and added as long as they are zero.
func Fingerprint(values ...reflect.Value) (string, error) {
	hash := sha256.New()
	for _, v := range values {
		if err := describe(hash, v); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func describe(w io.Writer, v reflect.Value) error {
	if !v.IsValid() || v.IsZero() {
		fmt.Fprintln(w, "zero")
		return nil
	}
	if encode := ownEncoding(v); encode != nil {
		b, err := encode()
		fmt.Fprintf(w, "%x\n", sha256.Sum256(b))
		return err
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return describe(w, v.Elem())
	case reflect.Slice, reflect.Array:
		return describeList(w, v)
	case reflect.Map, reflect.Struct:
		return describeUnordered(w, v)
	case reflect.String:
		fmt.Fprintf(w, "%q\n", v.String())
	default: // Unlike %v, this calls no String method.
		fmt.Fprintf(w, "%#v\n", v)
	}
	return nil
}

// ownEncoding is nil unless the value encodes itself, as a time.Time or a big.Int does.
func ownEncoding(v reflect.Value) func() ([]byte, error) {
	if reflect.PointerTo(v.Type()).NumMethod() == 0 {
		return nil
	}
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	switch own := pointer.Interface().(type) {
	case gob.GobEncoder:
		return own.GobEncode
	case encoding.BinaryMarshaler:
		return own.MarshalBinary
	}
	return nil
}

func describeList(w io.Writer, list reflect.Value) error {
	fmt.Fprintln(w, "list", list.Len())
	if list.Kind() == reflect.Slice && list.Type().Elem().Kind() == reflect.Uint8 {
		_, err := w.Write(list.Bytes())
		return err
	}
	for i := range list.Len() {
		if err := describe(w, list.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// describeUnordered takes a struct as a map from the names of its fields.
func describeUnordered(w io.Writer, v reflect.Value) error {
	pairs := v.Seq2
	if v.Kind() == reflect.Struct {
		pairs = func() iter.Seq2[reflect.Value, reflect.Value] { return sentFields(v) }
	}
	var hashes []string
	for key, value := range pairs() {
		hash, err := Fingerprint(key, value)
		if err != nil {
			return err
		}
		hashes = append(hashes, hash)
	}
	slices.Sort(hashes)
	fmt.Fprintln(w, hashes)
	return nil
}

func sentFields(v reflect.Value) iter.Seq2[reflect.Value, reflect.Value] {
	return func(yield func(name, value reflect.Value) bool) {
		for field, value := range v.Fields() {
			encodable := field.IsExported() && value.Kind() != reflect.Func && value.Kind() != reflect.Chan
			if encodable && !value.IsZero() && !yield(reflect.ValueOf(field.Name), value) {
				return
			}
		}
	}
}
