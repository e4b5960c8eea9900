package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
)

// imagesAmong replaces each folder by its images.
func imagesAmong(paths []string) (images []string, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, infile.Error(path, err)
		}
		found := []string{path}
		if info.IsDir() {
			if found, err = infile.List(path); err != nil {
				return nil, err
			}
			if found = slices.DeleteFunc(found, func(file string) bool { return !gray.IsImage(file) }); len(found) == 0 {
				return nil, fmt.Errorf("%s: the folder holds no images", path)
			}
		}
		images = append(images, found...)
	}
	return images, nil
}

// searchAll gives each thread its own images while there are enough, so that decoding is spread too.
func (d *detectRun) searchAll() ([]imageFindings, error) {
	options, threads := d.options, cmp.Or(d.options.Threads, runtime.GOMAXPROCS(0))
	workers := min(threads, len(d.images))
	options.Threads = threads / workers
	all, errs := make([]imageFindings, len(d.images)), make([]error, len(d.images))
	var next atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(all); i = int(next.Add(1)) - 1 {
				if all[i], errs[i] = d.search(i, options); errs[i] != nil {
					next.Store(int64(len(all)))
				}
			}
		})
	}
	group.Wait()
	return all, cmp.Or(errs...)
}

func (d *detectRun) search(i int, options cascade.DetectOptions) (imageFindings, error) {
	f := imageFindings{Image: d.images[i]}
	picture, err := gray.Load(f.Image)
	if err != nil {
		return f, badInput(err)
	}
	detections, err := d.cascade.Detect(picture, options)
	for _, found := range detections {
		f.Boxes = append(f.Boxes, [4]int{found.Box.Min.X, found.Box.Min.Y, found.Box.Dx(), found.Box.Dy()})
		f.Scores, f.Hits = append(f.Scores, found.Score), append(f.Hits, found.Hits)
	}
	if err == nil && d.drawings != nil {
		err = drawDetections(d.drawings[i], f.Image, detections)
	}
	return f, err
}
