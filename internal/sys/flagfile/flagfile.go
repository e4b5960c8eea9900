// Package flagfile reads a file of command-line flags. Words, quotes and comments are a shell's; nothing is expanded.
package flagfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

const maxBytes = 1 << 20

// Word is a flag or a value, without its quotes.
type Word struct {
	Text string
	Line int
}

// Read returns the words of a file. Its errors name the file.
func Read(path string) (words []Word, _ error) {
	text, err := infile.ReadText(path, maxBytes)
	if err != nil {
		return nil, infile.Error(path, err)
	}
	for number, line := range infile.Lines(text) {
		texts, err := split(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		for _, text := range texts {
			words = append(words, Word{text, number})
		}
	}
	return words, nil
}

// split cuts a line into words. A backslash at its end is dropped, so that a command can be pasted from a script.
func split(line string) (words []string, _ error) {
	var word strings.Builder
	var quote rune
	inWord, escaped := false, false
	for _, r := range strings.TrimSuffix(strings.TrimSpace(line), `\`) + " " {
		switch {
		case escaped:
			if quote != 0 && !strings.ContainsRune("\"\\$`", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			inWord, escaped = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '"' || r == '\'':
			inWord, quote = true, r
		case !inWord && r == '#':
			return words, nil
		case !inWord && strings.ContainsRune("“”‘’„", r):
			return nil, fmt.Errorf(`%c is a typographic quote: write " or '`, r)
		case !unicode.IsSpace(r):
			inWord = true
			word.WriteRune(r)
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed on its line", quote)
	} else if inWord {
		return nil, errors.New("the line ends in two backslashes: put the word in quotes")
	}
	return words, nil
}
