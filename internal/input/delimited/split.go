// Package delimited reads CSV and its kin: it guesses the separator, splits lines into cells, and numbers
// the records. What the cells mean, and which lines are titles or comments, is for its callers to say.
package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"unicode"
)

// NoSeparator keeps each line as one cell, since no line holds it.
const NoSeparator = '\n'

var errOpenQuote = errors.New("a quote is opened and never closed")

// Splitter splits lines into cells without copying them. encoding/csv makes a string of each
// record, and knows neither CR line ends, runs of blanks nor padding around quotes.
type Splitter struct {
	// Separator is one character. A space stands for any run of spaces and tabs.
	Separator byte
	// Cells are valid until the next line is split.
	Cells [][]byte
	// lazy takes misplaced quotes for text, as the LazyQuotes of encoding/csv does.
	lazy bool
}

// Fields splits a line that may hold quotes anywhere.
func Fields(line string, separator byte) []string {
	s := Splitter{Separator: separator, lazy: true}
	_ = s.split([]byte(line)) // with lazy quotes, any line is a record
	fields := make([]string, len(s.Cells))
	for i, cell := range s.Cells {
		fields[i] = string(cell)
	}
	return fields
}

// Unquote returns what is within the double or single quotes of a text that is one quoted cell.
func Unquote(text string) (cell string, quoted bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return "", false
	}
	inner, rest, closed := new(Splitter).cutQuoted([]byte(text))
	return string(inner), closed && len(rest) == 0
}

// split takes a quote as special only at the start of a cell.
func (s *Splitter) split(text []byte) error {
	if s.Separator == ' ' {
		text = bytes.TrimRight(text, " \t")
	} else if bytes.IndexByte(text, '"') < 0 {
		cells, start, separator := s.Cells[:0], 0, s.Separator
		for i, c := range text {
			if c == separator {
				cells, start = append(cells, text[start:i]), i+1
			}
		}
		s.Cells = append(cells, text[start:])
		return nil
	}
	for s.Cells = s.Cells[:0]; ; text = text[1:] {
		if !s.lazy {
			text = s.skipBlanks(text)
		} else if s.Separator != '\t' {
			text = bytes.TrimLeftFunc(text, unicode.IsSpace)
		}
		if !s.lazy && bytes.HasPrefix(text, []byte(`="`)) { // how exports keep Excel from reformatting a cell
			text = text[1:]
		}
		cell, rest, err := s.cut(text)
		if err != nil {
			return err
		}
		if s.Cells, text = append(s.Cells, cell), rest; len(text) == 0 {
			return nil
		}
	}
}

// cut takes the first cell off a text. The rest is empty, or starts with a separator.
func (s *Splitter) cut(text []byte) (cell, rest []byte, err error) {
	if len(text) == 0 || text[0] != '"' {
		end := 0
		for end < len(text) && !s.separates(text[end]) {
			end++
		}
		return text[:end], text[end:], nil
	}
	cell, rest, closed := s.cutQuoted(text)
	if s.Separator != ' ' {
		rest = s.skipBlanks(rest)
	}
	if !closed && !s.lazy {
		err = errOpenQuote
	} else if len(rest) > 0 && !s.separates(rest[0]) {
		err = fmt.Errorf("the quoted cell %.40q is followed by %.20q; write a quote within quotes twice", cell, rest)
	}
	return cell, rest, err
}

// cutQuoted cuts a text that starts with a quote at the next one that is not doubled.
func (s *Splitter) cutQuoted(text []byte) (cell, rest []byte, closed bool) {
	quote, text := text[0], text[1:]
	for {
		at := bytes.IndexByte(text, quote)
		if at < 0 {
			return append(cell, text...), nil, false
		}
		rest = text[at+1:]
		doubled := len(rest) > 0 && rest[0] == quote
		if stray := s.lazy && len(rest) > 0 && !s.separates(rest[0]); !doubled && !stray {
			if cell == nil {
				return text[:at], rest, true
			}
			return append(cell, text[:at]...), rest, true
		}
		if cell, text = append(cell, text[:at+1]...), rest; doubled {
			text = rest[1:]
		}
	}
}

func (s *Splitter) separates(c byte) bool { return c == s.Separator || c == '\t' && s.Separator == ' ' }

func (s *Splitter) skipBlanks(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t' && s.Separator != '\t') {
		text = text[1:]
	}
	return text
}
