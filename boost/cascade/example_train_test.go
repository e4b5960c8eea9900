package cascade_test

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"log"
	"math/rand/v2"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/comm/local"
)

func ExampleTrain() {
	random := rand.NewChaCha8([32]byte{})
	scene := func(side int, square image.Rectangle) *image.Gray {
		picture := image.NewGray(image.Rect(0, 0, side, side))
		_, _ = random.Read(picture.Pix)
		draw.Draw(picture, square, image.White, image.Point{}, draw.Src)
		return picture
	}
	// The object is a white square amid noise.
	data := &cascade.Data{
		Positives:   haar.Images{Width: 12, Height: 12},
		Backgrounds: []cascade.Background{{Picture: scene(200, image.Rectangle{})}},
	}
	for range 50 {
		data.Positives.Pixels = append(data.Positives.Pixels, scene(12, image.Rect(2, 2, 10, 10)).Pix...)
	}
	training := cascade.Training{Settings: cascade.Settings{Stages: 5, Target: 1e-6, Negatives: 200, Jitter: 3}}
	result, err := cascade.Train(context.Background(), local.New(1)[0], training, func() (*cascade.Data, error) {
		return data, nil
	})
	if err != nil {
		log.Fatal(err)
	}

	// result.Cascade.Encode gives the XML file, which OpenCV reads too.
	square := image.Rect(30, 20, 46, 36)
	found, err := result.Cascade.Detect(scene(80, square), cascade.DetectOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range found {
		fmt.Println("around the square:", square.In(d.Box))
	}
	// Output: around the square: true
}
