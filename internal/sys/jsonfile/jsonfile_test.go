package jsonfile

import (
	"fmt"
	"strings"
	"testing"
)

type sample struct{ Inner struct{ Size int } }

func TestDecodeReadsByteOrderMarks(t *testing.T) {
	const text = "{\"inner\":\r\n{\"size\": 7}, \"later\": 1}"
	wide := strings.Join(strings.Split(text, ""), "\x00")
	for _, file := range []string{text, "\xef\xbb\xbf" + text, "\xff\xfe" + wide + "\x00", "\xfe\xff\x00" + wide} {
		var s sample
		if err := Decode([]byte(file), &s); err != nil || s.Inner.Size != 7 {
			t.Errorf("%q: got %+v, %v", file, s, err)
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for _, c := range []struct {
		decode     func([]byte, *sample) error
		file, want string
	}{
		{Decode[sample], " \n", "the file is empty"},
		{Decode[sample], "{\n\"inner\": {\n\"size\": 1,}\n}", "line 3: not valid JSON"},
		{Decode[sample], "{\n\"inner\": {", "line 2: not valid JSON"},
		{Decode[sample], "{\n\"inner\": {\"size\": \"7\"}\n}", `line 2: "size" cannot hold this string`},
		{Decode[sample], "[]", "line 1: expected an object, found array"},
		{DecodeStrictly[sample], `{"inner": {"depth": 2}}`, `the field "depth" is unknown`},
		{DecodeStrictly[sample], `{"inner": {"size": 1.5}}`, `"size" cannot hold this number 1.5`},
	} {
		if err := c.decode([]byte(c.file), new(sample)); !strings.HasPrefix(fmt.Sprint(err), c.want) {
			t.Errorf("%q: got %v, want %s", c.file, err, c.want)
		}
	}
}
