package detect

import (
	"fmt"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/picture"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/safefile"
	"github.com/gridboost/gridboost/sched/farm"
)

// PlanDrawings creates the folder, and names a PNG file in it for each image. It refuses to replace an image.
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
	taken := map[string]bool{} // Names are in lower case, as some file systems ignore case.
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
	photo, err := gray.LoadColor(source)
	if err != nil {
		return farm.InputError{Err: err}
	}
	canvas := gray.OnWhite(photo)
	for _, d := range detections {
		picture.Frame(canvas, d.Box, max(2, canvas.Rect.Dx()/500), color.RGBA{G: 255, A: 255})
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return safefile.Write(drawing, func(w io.Writer) error { return encoder.Encode(w, canvas) })
}
