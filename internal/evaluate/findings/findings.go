// Package findings sums up what check has found in a detector's training data.
package findings

import (
	"fmt"
	"image"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/evaluate/picture"
	"github.com/gridboost/gridboost/internal/input/annotated"
	"github.com/gridboost/gridboost/internal/sys/host"
	"github.com/gridboost/gridboost/internal/sys/plural"
	"github.com/gridboost/gridboost/sched/farm"
)

// Findings is the output of check. What could not be found out is null.
type Findings struct {
	InputFormat  string              `json:"input_format"`
	FormerFormat string              `json:"format"` // repeats InputFormat, under a name that scripts may know
	Class        string              `json:"class"`
	Positives    int                 `json:"positives"`
	Photos       int                 `json:"photos"`
	Ignored      int                 `json:"ignored"`
	Backgrounds  int                 `json:"backgrounds"`
	Window       *[2]int             `json:"window"`
	Proposal     *[2]int             `json:"proposed_window"`
	Memory       *memoryEstimate     `json:"memory"`
	Errors       int                 `json:"errors"`
	Problems     []annotated.Problem `json:"problems"`
}

// memoryEstimate is for one rank on this host, with the default numbers of examples.
type memoryEstimate struct {
	Features int `json:"features"`
	Examples int `json:"examples"`
	// Training needs Least, and is fastest with Best.
	Least host.Bytes `json:"least_bytes"`
	Best  host.Bytes `json:"best_bytes"`
	Free  host.Bytes `json:"free_bytes"`
}

// Of sums up a survey, for training with the given set of features.
func Of(s *annotated.Samples, features string) Findings {
	f := Findings{
		InputFormat: s.Format, FormerFormat: s.Format, Class: s.Class,
		Photos: s.Photos, Ignored: s.Ignored, Backgrounds: len(s.BackgroundSizes()),
		Window: sidesOf(s.Window()), Proposal: sidesOf(s.Proposal), Problems: s.Problems,
	}
	if len(s.Data.Positives.Pixels) > 0 {
		f.Positives = s.Data.Positives.Len()
		var err error
		if f.Memory, err = estimateMemory(&s.Data, features); err != nil {
			f.Problems = append(f.Problems,
				annotated.Problem{Kind: annotated.Impossible, Fatal: true, Message: err.Error()})
		}
	}
	for _, problem := range f.Problems {
		if problem.Fatal {
			f.Errors++
		}
	}
	return f
}

func sidesOf(size image.Point) *[2]int {
	if size == (image.Point{}) {
		return nil
	}
	return &[2]int{size.X, size.Y}
}

func estimateMemory(data *cascade.Data, features string) (*memoryEstimate, error) {
	info := host.Probe()
	threads := host.Threads([]host.Info{info}, []bool{true})[0]
	place := farm.Place{Host: info.Name, Works: true, Workers: 1, Memory: info.Memory, Threads: threads}
	var training cascade.Training
	training.Features = features
	plan, err := training.Memory(data, []farm.Place{place})
	if err != nil {
		return nil, err
	}
	least, best := host.Bytes(plan.Fixed), host.Bytes(plan.Fixed+plan.Prepared)
	for _, file := range data.Files { // They are decoded only once if there is room for them.
		best += host.Bytes(file.Size.X * file.Size.Y)
	}
	return &memoryEstimate{plan.Features, plan.Examples, least, best, host.Bytes(plan.Budget)}, nil
}

// Text puts the errors after the warnings and the summary last, where a long list leaves them in sight.
func (f Findings) Text() string {
	var text, fatal strings.Builder
	for _, problem := range f.Problems {
		if problem.Fatal {
			fmt.Fprintf(&fatal, "error: %s\n", problem.Message)
		} else {
			fmt.Fprintln(&text, farm.Warning{Text: problem.Message})
		}
	}
	if text.WriteString(fatal.String()); text.Len() > 0 {
		text.WriteString("\n")
	}
	row := func(name, value string) { fmt.Fprintf(&text, "%-12s %s\n", name, value) }
	row("positives", f.positivesText())
	if f.Backgrounds == 0 {
		row("backgrounds", "none; training needs some in --neg")
	} else {
		row("backgrounds", fmt.Sprint(f.Backgrounds))
	}
	if f.Window != nil {
		row("window", f.windowText())
	}
	if m := f.Memory; m != nil {
		row("memory", fmt.Sprintf("at least %v, fastest with %v, for %s and %d examples; %v is free",
			m.Least, m.Best, plural.Count(m.Features, "feature"), m.Examples, m.Free))
	}
	row("problems", f.problemsText())
	return text.String()
}

func (f Findings) positivesText() string {
	text := fmt.Sprint(f.Positives)
	if f.Class != "" {
		text += fmt.Sprintf(" of class %q", f.Class)
	}
	if f.Photos > 0 {
		text += " in " + plural.Count(f.Photos, "photo")
	}
	if f.InputFormat != "" {
		text += " (" + f.InputFormat + ")"
	}
	if f.Ignored > 0 {
		text += fmt.Sprintf("; %d marked as crowd or difficult", f.Ignored)
	}
	return text
}

func (f Findings) problemsText() string {
	if len(f.Problems) == 0 {
		return "none"
	}
	counts := map[annotated.Kind]int{}
	for _, problem := range f.Problems {
		counts[problem.Kind]++
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", counts[kind], kind))
	}
	text := fmt.Sprintf("%s, %s: %s",
		plural.Count(f.Errors, "error"), plural.Count(len(f.Problems)-f.Errors, "warning"), strings.Join(kinds, ", "))
	if 10*counts[annotated.Faint] > f.Positives {
		text += "; --features lbp can use faint crops"
	}
	return text
}

func (f Findings) windowText() string {
	text := fmt.Sprintf("%dx%d", f.Window[0], f.Window[1])
	switch {
	case f.Proposal == nil:
		return text
	case *f.Proposal == *f.Window:
		return text + ", as proposed"
	}
	return fmt.Sprintf("%s; the positives suggest %dx%d", text, f.Proposal[0], f.Proposal[1])
}

// DrawCrops writes a PNG sheet of the positives, as training sees them.
func DrawCrops(w io.Writer, survey *annotated.Samples) error {
	const side = 72 // is approximate, as the zoom is a whole number
	crops, window := survey.Data.Positives, survey.Window()
	var tiles []picture.Tile
	for _, i := range picture.Spread(crops.Len()) {
		crop := &image.Gray{Pix: crops.At(i), Stride: window.X, Rect: image.Rectangle{Max: window}}
		tile := picture.Tile{Picture: crop, Caption: strconv.Itoa(i)}
		if survey.Faint != nil && survey.Faint[i] {
			tile.Frame = crop.Rect
		}
		tiles = append(tiles, tile)
	}
	title := fmt.Sprintf("%d of %s at %dx%d", len(tiles), plural.Count(crops.Len(), "positive"), window.X, window.Y)
	if survey.Faint != nil {
		title += "; any in a frame are too faint"
	}
	return picture.Sheet(w, title, tiles, window.Mul(max(1, side/max(window.X, window.Y))))
}
