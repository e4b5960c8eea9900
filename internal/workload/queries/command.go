package queries

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Command is an argument vector with placeholders.
type Command struct {
	Words []string
	// Success lists the exit statuses besides 0 that are no failure.
	Success []int
}

// Check reports a command that does not fit the kinds of input.
func (c Command) Check(hasQueries, splits bool) error {
	switch {
	case len(c.Words) == 0 || c.Words[0] == "":
		return errors.New("give a command after --, as in: --fragment '*.txt' -- wc -l {fragment}")
	case !splits && !c.mentions("fragment"):
		return errors.New("the command has no {fragment}, so it would do the same for every fragment")
	case hasQueries && !c.mentions("query"):
		return errors.New("the command has no {query}, so it would do the same for every query")
	case !hasQueries && c.mentions("query"):
		return errors.New("the command has a {query}, but there are no queries: give --query")
	}
	for _, status := range c.Success {
		if status < 0 || status > 255 {
			return fmt.Errorf("--ok-status %d is out of range: give 0 to 255", status)
		}
	}
	return nil
}

func (c Command) mentions(name string) bool {
	return slices.ContainsFunc(c.Words, func(word string) bool {
		return strings.Contains(word, "{"+name+"}") || strings.Contains(word, "{"+name+":stem}")
	})
}

// fill replaces the placeholders in one pass, so that a name which looks like one stays as it is.
func (c Command) fill(fragment, query string) []string {
	replacer := strings.NewReplacer(
		"{fragment}", fragment, "{fragment:stem}", stem(fragment), "{query}", query, "{query:stem}", stem(query))
	words := make([]string, len(c.Words))
	for i, word := range c.Words {
		words[i] = replacer.Replace(word)
	}
	return words
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote writes words for a message: on one line, and so that their ends can be seen.
func quote(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = strconv.Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
