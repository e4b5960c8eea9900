// Package jsonfile decodes the JSON files that users keep, with errors that name the place.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// Decode is json.Unmarshal for a file that an editor may have saved with a byte order mark.
func Decode[T any](file []byte, value *T) error {
	text := infile.Decode(file)
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("the file is empty")
	}
	err := json.Unmarshal(text, value)
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		return fmt.Errorf("line %d: not valid JSON: %w", line(syntax.Offset), err)
	}
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return fmt.Errorf("line %d: %w", line(mismatch.Offset), misplaced(mismatch))
	}
	return err
}

// DecodeStrictly decodes valid JSON, and refuses fields that value lacks.
func DecodeStrictly[T any](text []byte, value *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(value)
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return misplaced(mismatch)
	}
	if err != nil {
		if field, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			return fmt.Errorf("the field %s is unknown to this version of gridboost", field)
		}
	}
	return err
}

func misplaced(e *json.UnmarshalTypeError) error {
	if e.Field == "" {
		return fmt.Errorf("expected an object, found %s", e.Value)
	}
	return fmt.Errorf("%q cannot hold this %s", strings.ToLower(e.Field[strings.LastIndex(e.Field, ".")+1:]), e.Value)
}

// WrongFormat is the error for a file whose "format" field is missing or not the one known.
func WrongFormat(what string, found, known int) error {
	if found < 1 {
		return fmt.Errorf(`it is not a %s: "format" is missing`, what)
	}
	formats := "format"
	if known > 1 {
		formats = "formats up to"
	}
	return fmt.Errorf("it is a %s of format %d, and this version of gridboost reads %s %d", what, found, formats, known)
}
