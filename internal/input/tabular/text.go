package tabular

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/gridboost/gridboost/internal/input/delimited"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// cleanText gives a name or a category one spelling, whatever saved it.
func cleanText(cell []byte) string {
	cell = infile.ToUTF8(cell, charmap.Windows1252)
	return norm.NFC.String(strings.TrimFunc(strings.ReplaceAll(string(cell), "\u00a0", " "), delimited.IsPadding))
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
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = fmt.Sprintf("%.60q", text)
	}
	return plural.List(shown, 10, ", ")
}

func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}
