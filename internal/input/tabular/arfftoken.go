package tabular

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// token is a word, a brace or a quoted text of an ARFF file.
type token struct {
	text   []byte
	quoted bool
}

func (t token) is(symbol string) bool { return !t.quoted && string(t.text) == symbol }

// eachARFFLine visits the lines that have tokens while visit returns true, and puts the line into its errors.
func eachARFFLine(lines *infile.Scanner, visit func(tokens []token) (bool, error)) (err error) {
	var tokens []token
	for more := true; more && lines.Scan(); {
		if tokens, err = appendTokens(tokens[:0], lines.Bytes()); err == nil && len(tokens) > 0 {
			more, err = visit(tokens)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", lines.Number, err)
		}
	}
	return lines.Err()
}

// appendTokens splits a line at commas and blanks, up to a comment.
func appendTokens(tokens []token, line []byte) ([]token, error) {
	for {
		if line = bytes.TrimLeft(line, ", \t\x1a"); len(line) == 0 || line[0] == '%' {
			return tokens, nil
		}
		if line[0] == '\'' || line[0] == '"' {
			text, rest, err := cutEscaped(line)
			if err != nil {
				return nil, err
			}
			tokens, line = append(tokens, token{text, true}), rest
			continue
		}
		end := bytes.IndexAny(line, ", \t{}%")
		if end < 0 {
			end = len(line)
		}
		end = max(end, 1) // A brace is a token of its own.
		tokens, line = append(tokens, token{text: line[:end]}), line[end:]
	}
}

// cutEscaped cuts a quoted text off a line. Escaped line breaks and tabs become spaces, as line breaks do in CSV.
func cutEscaped(line []byte) (text, rest []byte, err error) {
	for i := 1; i < len(line); i++ {
		c := line[i]
		if c == line[0] {
			return text, line[i+1:], nil
		}
		if c == '\\' && i+1 < len(line) {
			i++
			if c = line[i]; c == 'n' || c == 'r' || c == 't' {
				c = ' '
			}
		}
		text = append(text, c)
	}
	return nil, nil, errors.New("a quote is opened and never closed")
}
