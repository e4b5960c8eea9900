package boost_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/table"
	"github.com/gridboost/gridboost/comm/local"
)

func ExampleTrainTable() {
	names := []string{"pulse", "temperature"}
	patients, err := table.FromMatrix(mat.NewDense(4, 2, []float64{
		60, 36.5,
		90, 37.0,
		70, 38.0,
		95, 39.5,
	}), names)
	if err != nil {
		log.Fatal(err)
	}
	rows := &boost.Rows{Table: patients, Classes: []string{"well", "ill"}, Labels: []int{0, 0, 1, 1}}
	load := func() (*boost.Rows, error) { return rows, nil }
	result, err := boost.TrainTable(context.Background(), local.New(1)[0], boost.Training{}, load)
	if err != nil {
		log.Fatal(err)
	}
	stump := result.Model.Stumps[0]
	fmt.Println(*stump.Feature.Column, stump.Threshold)

	newcomer, err := table.FromMatrix(mat.NewDense(1, 2, []float64{65, 38.2}), names)
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := result.Model.Predict(newcomer)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows.Classes[predictions[0].Class])
	// Output:
	// temperature 37.5
	// ill
}
