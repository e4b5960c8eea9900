package detect

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/boost/channels"
	"github.com/gridboost/gridboost/internal/input/gray"
	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/sched/farm"
)

// The cascade command gives these names to the two kinds of file.
const CascadeName, ChannelsName = "cascade.xml", "detector.json"

// Detector is of one kind or the other.
type Detector struct {
	Cascade  *cascade.Cascade
	Channels *channels.Detector
}

// Read tells the kind from the content. The name only decides what a damaged file is said to lack.
func Read(path string) (Detector, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		example := filepath.Join(path, ChannelsName)
		if _, err := os.Stat(example); err != nil {
			example = filepath.Join(path, CascadeName)
		}
		return Detector{}, fmt.Errorf("%s is a folder: give a detector's file, such as %s", path, example)
	}
	return infile.Parse(path, func(file []byte) (d Detector, err error) {
		text, namedJSON := bytes.TrimSpace(infile.Decode(file)), strings.EqualFold(filepath.Ext(path), ".json")
		if bytes.HasPrefix(text, []byte("{")) || namedJSON && !bytes.HasPrefix(text, []byte("<")) {
			d.Channels, err = channels.Decode(file)
		} else {
			d.Cascade, err = cascade.Decode(file)
		}
		return d, err
	})
}

// Find returns the boxes in an image file, the highest score first. Each box of channel features counts as one hit.
func (d Detector) Find(path string, o cascade.DetectOptions) ([]cascade.Detection, error) {
	if d.Cascade != nil {
		picture, err := gray.Load(path)
		if err != nil {
			return nil, farm.InputError{Err: err}
		}
		return d.Cascade.Detect(picture, o)
	}
	picture, err := gray.LoadColor(path)
	if err != nil {
		return nil, farm.InputError{Err: err}
	}
	found, err := d.Channels.Detect(picture, channels.DetectOptions{
		Scale: o.Scale, MinSize: o.MinSize, MaxSize: o.MaxSize, Threads: o.Threads, ISA: o.ISA,
	})
	detections := make([]cascade.Detection, len(found))
	for i, f := range found {
		detections[i] = cascade.Detection{Box: f.Box, Score: f.Score, Hits: 1}
	}
	return detections, err
}

// AtLeast returns those of the sorted detections that have at least this score.
func AtLeast(detections []cascade.Detection, score float64) []cascade.Detection {
	for i, d := range detections {
		if d.Score < score {
			return detections[:i]
		}
	}
	return detections
}
