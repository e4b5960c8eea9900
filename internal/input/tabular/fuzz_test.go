package tabular

import (
	"strings"
	"testing"
)

// FuzzLoad goes through every format and the label file. What is accepted must be fit to train on.
func FuzzLoad(f *testing.F) {
	for _, content := range spellings(f) {
		f.Add(content, "", false)
	}
	f.Add("gene,p,q\nx,1,2\nz,3,4", "id,y\nq,0\np,1", true)
	f.Add("1 1:2 3:4\n-1 2:1", "", false)
	f.Add(numpy[int16](f, "<i2", "True", "2, 2", 1, 2, 3, 4), "a\nb", true)
	f.Fuzz(func(t *testing.T, content, labels string, transposed bool) {
		src := Source{Labels: labels, FeaturesInRows: transposed}
		if labels == "" && !strings.Contains(content, "1:") {
			src.Target = "y"
		}
		if set, err := loadText(t, content, src); err == nil {
			must(t, set.Check())
		}
	})
}
