package plural

import (
	"fmt"
	"strings"
)

// List joins the first few items and counts the rest, as in "a, b and 3 more".
func List(items []string, most int, separator string) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], separator), len(items)-most)
}
