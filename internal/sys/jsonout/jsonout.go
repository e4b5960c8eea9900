// Package jsonout writes results as JSON that scripts can rely on. It differs from encoding/json in that a nil slice
// is [], a number that is not finite is null rather than an error after all the work, and <, > and & stay as they are.
package jsonout

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Write writes the value on one line.
func Write(w io.Writer, value any) error {
	e := &encoder{fields: map[reflect.Type][]reflect.StructField{}}
	e.plain = json.NewEncoder(&e.text)
	e.plain.SetEscapeHTML(false)
	if e.value(reflect.ValueOf(value)); e.err != nil {
		return e.err
	}
	e.text.WriteByte('\n')
	_, err := e.text.WriteTo(w)
	return err
}

type encoder struct {
	text   bytes.Buffer
	plain  *json.Encoder
	fields map[reflect.Type][]reflect.StructField
	err    error
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.IsValid(), v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		e.text.WriteString("null")
	case v.Type().Implements(reflect.TypeFor[json.Marshaler]()),
		v.Type().Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		e.leaf(v.Interface())
	case kind == reflect.Pointer, kind == reflect.Interface:
		e.value(v.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		e.list(v)
	case kind == reflect.String && !utf8.ValidString(v.String()):
		e.rawName(v.String())
	case kind == reflect.Struct:
		e.object(v)
	default:
		e.leaf(v.Interface())
	}
}

// leaf leaves a value to encoding/json, which ends it with a new line.
func (e *encoder) leaf(value any) {
	if err := e.plain.Encode(value); err != nil {
		e.err = err
		return
	}
	e.text.Truncate(e.text.Len() - 1)
}

// rawName writes a file name that is not UTF-8. Its stray bytes become lone surrogates, as in Python's os.fsdecode,
// where encoding/json would turn them all into U+FFFD and make different names equal.
func (e *encoder) rawName(name string) {
	e.text.WriteByte('"')
	for len(name) > 0 {
		char, size := utf8.DecodeRuneInString(name)
		if char == utf8.RuneError && size == 1 {
			char = 0xdc00 + rune(name[0])
		}
		if char < ' ' || char == '"' || char == '\\' || utf16.IsSurrogate(char) {
			fmt.Fprintf(&e.text, `\u%04x`, char)
		} else {
			e.text.WriteRune(char)
		}
		name = name[size:]
	}
	e.text.WriteByte('"')
}

func (e *encoder) list(v reflect.Value) {
	e.text.WriteByte('[')
	for i := range v.Len() {
		if i > 0 {
			e.text.WriteByte(',')
		}
		e.value(v.Index(i))
	}
	e.text.WriteByte(']')
}

// object writes the fields that have a json tag, with those of embedded structs.
func (e *encoder) object(v reflect.Value) {
	if e.fields[v.Type()] == nil {
		e.fields[v.Type()] = slices.DeleteFunc(reflect.VisibleFields(v.Type()), func(f reflect.StructField) bool {
			return f.Tag.Get("json") == "" || f.Tag.Get("json") == "-"
		})
	}
	e.text.WriteByte('{')
	start := e.text.Len()
	for _, field := range e.fields[v.Type()] {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		member := v.FieldByIndex(field.Index)
		if omitted(member, option) {
			continue
		}
		if e.text.Len() > start {
			e.text.WriteByte(',')
		}
		e.leaf(name)
		e.text.WriteByte(':')
		e.value(member)
	}
	e.text.WriteByte('}')
}

func omitted(v reflect.Value, option string) bool {
	if option == "omitempty" && (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) {
		return v.Len() == 0
	}
	return (option == "omitempty" || option == "omitzero") && v.IsZero()
}
