package detect

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// PlanDrawings creates the folder, and names a PNG file in it for each image. None is an input.
func PlanDrawings(folder string, images []string) (drawings []string, _ error) {
	inputsBySize := map[int64][]string{}
	for _, path := range images {
		if info, err := os.Stat(path); err == nil {
			inputsBySize[info.Size()] = append(inputsBySize[info.Size()], path)
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	taken := map[string]bool{} // in lower case, as some file systems ignore it
	for _, path := range images {
		stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		name := stem + ".png"
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s-%d.png", stem, n)
		}
		taken[strings.ToLower(name)] = true
		drawing := filepath.Join(folder, name)
		if info, err := os.Stat(drawing); err == nil {
			for _, input := range inputsBySize[info.Size()] {
				if safefile.Same(drawing, input) {
					return nil, fmt.Errorf("a drawing would replace the image %s: give another folder", input)
				}
			}
		}
		drawings = append(drawings, drawing)
	}
	return drawings, safefile.Check(drawings[0])
}

func drawDetections(drawing, source string, detections []cascade.Detection) error {
	canvas, err := uprightColorCopy(source)
	if err != nil {
		return farm.InputError{Err: err}
	}
	green, thickness := image.NewUniform(color.RGBA{G: 255, A: 255}), max(2, canvas.Rect.Dx()/500)
	for _, d := range detections {
		outer, inner := d.Box, d.Box.Inset(thickness)
		for _, edge := range []image.Rectangle{
			{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {outer.Min, image.Pt(inner.Min.X, outer.Max.Y)},
			{image.Pt(outer.Min.X, inner.Max.Y), outer.Max}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
		} {
			draw.Draw(canvas, edge, green, image.Point{}, draw.Src)
		}
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return safefile.Write(drawing, func(w io.Writer) error { return encoder.Encode(w, canvas) })
}

// uprightColorCopy is what gray.Load returns, in colour.
func uprightColorCopy(path string) (*image.RGBA, error) {
	header, err := gray.LoadHeader(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded, _, err := image.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	stored, upright := image.NewRGBA(image.Rectangle{Max: header.Stored}), image.NewRGBA(image.Rectangle{Max: header.Size()})
	draw.Draw(stored, stored.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(stored, stored.Rect, decoded, decoded.Bounds().Min, draw.Over)
	for y := range header.Stored.Y {
		for x := range header.Stored.X {
			to := header.Upright(image.Rect(x, y, x+1, y+1)).Min
			upright.SetRGBA(to.X, to.Y, stored.RGBAAt(x, y))
		}
	}
	return upright, nil
}
