// Package detect runs a detector of either kind over image files, and writes or draws what it finds.
package detect

import (
	"cmp"
	"io"
	"math"
	"os"
	"runtime"
	"strconv"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/csvtext"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/parallel"
)

// ImagesAmong replaces each folder by its images.
func ImagesAmong(paths []string) (images []string, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, infile.Error(path, err)
		}
		found := []string{path}
		if info.IsDir() {
			if found, err = gray.List(path); err != nil {
				return nil, err
			}
		}
		images = append(images, found...)
	}
	return images, nil
}

// Result is what was found in one image.
type Result struct {
	Image  string    `json:"image"`
	Boxes  [][4]int  `json:"boxes"`
	Scores []float64 `json:"scores"`
	Hits   []int     `json:"hits"`
}

// Search is a detector and the images to run it on.
type Search struct {
	Detector Detector
	Options  cascade.DetectOptions
	// MinScore is nil to keep every box, and to draw those that reach the detector's own least score.
	MinScore *float64
	// Drawings is nil, or has the path of a copy of each image that shows its boxes.
	Images, Drawings []string
}

// Run gives each thread its own images while there are enough, so that decoding is spread too.
func (s Search) Run() ([]Result, error) {
	threads := cmp.Or(s.Options.Threads, runtime.GOMAXPROCS(0))
	workers := min(threads, len(s.Images))
	s.Options.Threads = threads / workers
	results, errs := make([]Result, len(s.Images)), make([]error, len(s.Images))
	parallel.While(workers, len(s.Images), func(_, i int) bool {
		results[i], errs[i] = s.search(i)
		return errs[i] == nil
	})
	return results, cmp.Or(errs...)
}

func (s Search) search(i int) (Result, error) {
	f := Result{Image: s.Images[i]}
	detections, err := s.Detector.Find(f.Image, s.Options)
	leastDrawn := math.Inf(-1)
	if s.MinScore != nil {
		detections = AtLeast(detections, *s.MinScore)
	} else if s.Detector.Channels != nil {
		leastDrawn = s.Detector.Channels.MinScore
	}
	for _, found := range detections {
		f.Boxes = append(f.Boxes, [4]int{found.Box.Min.X, found.Box.Min.Y, found.Box.Dx(), found.Box.Dy()})
		f.Scores, f.Hits = append(f.Scores, found.Score), append(f.Hits, found.Hits)
	}
	if err == nil && s.Drawings != nil {
		err = drawDetections(s.Drawings[i], f.Image, AtLeast(detections, leastDrawn))
	}
	return f, err
}

// WriteCSV writes a row for each box.
func WriteCSV(w io.Writer, results []Result) error {
	rows := [][]string{{"image", "x", "y", "width", "height", "score", "hits"}}
	for _, r := range results {
		for i, box := range r.Boxes {
			row := []string{r.Image}
			for _, number := range box {
				row = append(row, strconv.Itoa(number))
			}
			rows = append(rows, append(row, strconv.FormatFloat(r.Scores[i], 'g', -1, 64), strconv.Itoa(r.Hits[i])))
		}
	}
	return csvtext.Write(w, rows)
}
