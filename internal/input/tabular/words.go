package tabular

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// cleanText gives a name or a category one spelling, whatever saved it.
func cleanText(cell []byte) string {
	if !utf8.Valid(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().Bytes(cell) // every byte has a meaning
	}
	return norm.NFC.String(strings.TrimFunc(strings.ReplaceAll(string(cell), "\u00a0", " "), isPadding))
}

func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a'
}

func cleanAll[Text string | []byte](cells []Text) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cleanText([]byte(cell))
	}
	return texts
}

// repeated lists the texts that occur more than once, apart from the empty one.
func repeated(texts []string) (repeats []string) {
	seen := make(map[string]int, len(texts))
	for _, text := range texts {
		if seen[text]++; seen[text] == 2 && text != "" {
			repeats = append(repeats, text)
		}
	}
	return repeats
}

// list shows the first few texts in a message.
func list(texts []string) string {
	const most = 10
	var shown []string
	for _, text := range texts[:min(len(texts), most)] {
		shown = append(shown, fmt.Sprintf("%.60q", text))
	}
	if len(texts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(texts)-most)
	}
	return strings.Join(shown, ", ")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// count returns 0 to n-1.
func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}
