package boost_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/comm/local"
)

func ExampleTrainImages() {
	examples := &boost.Examples{
		Images: haar.Images{Width: 2, Height: 2, Pixels: []uint8{
			10, 90, 20, 80, // an image, row by row
			50, 200, 60, 170,
			90, 90, 20, 20,
			120, 30, 110, 40,
		}},
		Positive: []bool{true, true, false, false},
		Classes:  [2]string{"other", "bright on the right"},
	}
	training := boost.Training{Settings: boost.Settings{Rounds: 10}, Normalize: haar.None}
	result, err := boost.TrainImages(context.Background(), local.New(1)[0], training, func() (*boost.Examples, error) {
		return examples, nil
	})
	if err != nil {
		log.Fatal(err)
	}

	file, err := result.Model.Encode() // the bytes of model.json
	if err != nil {
		log.Fatal(err)
	}
	model, err := boost.DecodeModel(file)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Score(haar.Images{Width: 2, Height: 2, Pixels: []uint8{0, 255, 0, 255, 255, 0, 255, 0}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stop, scores[0] > 0, scores[1] > 0)
	// Output: perfect-stump true false
}
