package score

import (
	"math"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/table"
)

// A model that is accepted must be fit to predict with.
func FuzzModel(f *testing.F) {
	f.Add(`{"format":1,"window":[4,4],"normalize":"none","classes":["0","1"],` +
		`"stumps":[{"feature":{"rects":[[0,0,2,2,-1],[1,0,1,2,2]]},` +
		`"threshold":1,"below":-1,"above":1,"error":0.1}]}`)
	f.Add(`{"format":1,"classes":["a","b","c"],"stumps":[{"class":"b","feature":{"column":"x"},` +
		`"threshold":1,"missing":"below","below":-1,"above":1,"error":0.1}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		model, err := DecodeModel([]byte(file))
		if err != nil {
			return
		}
		if width, height := model.Window[0], model.Window[1]; !model.IsTable() {
			if _, err := model.Score(haar.Images{Width: width, Height: height,
				Pixels: make([]uint8, width*height)}); err != nil {
				t.Fatal(err)
			}
			return
		}
		row := &table.Table{Columns: model.Columns(), Rows: 1}
		for range row.Columns {
			row.Cells = append(row.Cells, math.NaN())
		}
		// A column may be used both as numbers and as categories, which is an error but no crash.
		if predictions, err := model.Predict(row); err == nil && predictions[0].Class >= len(model.Classes) {
			t.Fatalf("class %d of %d", predictions[0].Class, len(model.Classes))
		}
	})
}
