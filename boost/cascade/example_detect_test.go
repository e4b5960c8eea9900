package cascade_test

import (
	"fmt"
	"image"
	"image/draw"
	"log"

	"github.com/gridboost/gridboost/boost/cascade"
)

func ExampleCascade_Detect() {
	// This cascade finds bright squares. A trained one comes from cascade.Read("cascade.xml").
	squares := &cascade.Cascade{
		Width: 16, Height: 16,
		Haar: []cascade.Haar{{Rects: []cascade.Rect{
			{Width: 16, Height: 16, Weight: -1}, {X: 4, Y: 4, Width: 8, Height: 8, Weight: 4},
		}}},
		Stages: []cascade.Stage{{Trees: []cascade.Tree{
			{Nodes: []cascade.Node{{Left: 0, Right: -1, Threshold: 1.6}}, Leaves: []float32{-1, 1}},
		}}},
	}
	picture := image.NewGray(image.Rect(0, 0, 200, 120))
	draw.Draw(picture, image.Rect(100, 40, 124, 64), image.White, image.Point{}, draw.Src)

	found, err := squares.Detect(picture, cascade.DetectOptions{Scale: 1.1, Neighbors: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range found {
		fmt.Println(d.Box, d.Score)
	}
	// Output: (89,29)-(135,75) 1
}
