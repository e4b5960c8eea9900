package annotated

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/infile"
)

// Kind sorts problems, so that similar ones can be summed up.
type Kind string

// The kinds of problem.
const (
	Malformed       Kind = "malformed"
	MissingPhoto    Kind = "missing-photo"
	BadBackground   Kind = "unreadable-background"
	SmallBackground Kind = "small-background"
	NotBackground   Kind = "positive-as-background"
	Clipped         Kind = "clipped-box"
	Outside         Kind = "box-outside"
	Tiny            Kind = "tiny-box"
	Enlarged        Kind = "enlarged-box"
	OtherSize       Kind = "other-size"
	Unlabelled      Kind = "unlabelled-photo"
	GuessedPath     Kind = "guessed-path"
	Doubtful        Kind = "doubtful"
	Faint           Kind = "faint-crop"
	Duplicate       Kind = "duplicate"
	Impossible      Kind = "impossible"
)

// Problem is one fault in the input.
type Problem struct {
	Kind Kind `json:"kind"`
	// Fatal says that training would be refused.
	Fatal bool `json:"fatal"`
	// Message names the file, the place in it and the cause.
	Message string `json:"message"`
}

// problemLog collects what reading finds, so that one pass can show every problem.
type problemLog struct {
	Problems []Problem
	// Files are all that were read or tried.
	Files []string
}

func (log *problemLog) fail(kind Kind, err error) {
	log.Problems = append(log.Problems, Problem{kind, true, err.Error()})
}

func (log *problemLog) warn(kind Kind, err error) {
	log.Problems = append(log.Problems, Problem{kind, false, err.Error()})
}

// Refused reports whether any problem is fatal.
func (log *problemLog) Refused() bool {
	return slices.ContainsFunc(log.Problems, func(p Problem) bool { return p.Fatal })
}

// firstFatal is the first fatal problem, if there is one.
func (log *problemLog) firstFatal() error {
	fatal := slices.DeleteFunc(slices.Clone(log.Problems), func(p Problem) bool { return !p.Fatal })
	switch {
	case len(fatal) == 0:
		return nil
	case len(fatal) > 1:
		return fmt.Errorf("%s (`gridboost check` lists this and %d more)", fatal[0].Message, len(fatal)-1)
	case fatal[0].Kind == Impossible:
		return errors.New(fatal[0].Message)
	}
	return fmt.Errorf("%s (`gridboost check` lists every problem)", fatal[0].Message)
}

// summary has one line for each kind of problem.
func (log *problemLog) summary(backgrounds int) (lines []string) {
	counts := map[Kind]int{}
	for _, p := range log.Problems {
		counts[p.Kind]++
	}
	for _, p := range log.Problems {
		switch count := counts[p.Kind]; {
		case p.Kind == Doubtful: // these are few, and each says something else
			lines = append(lines, p.Message)
		case p.Kind == BadBackground && count > 0:
			lines = append(lines, fmt.Sprintf("%d of %d backgrounds cannot be read and are left out; the first is %s",
				count, backgrounds, p.Message))
		case count == 1:
			lines = append(lines, p.Message)
		case count > 1:
			lines = append(lines, fmt.Sprintf("%s (and %d more like it)", p.Message, count-1))
		}
		delete(counts, p.Kind)
	}
	return lines
}

// at puts a place before an error. A file that was found in a folder has none.
func at(place string, err error) error {
	if place == "" {
		return err
	}
	return infile.Error(place, err)
}

func lineOf(path string, number int) string { return fmt.Sprintf("%s: line %d", path, number) }
