package cascade

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/boost/internal/digest"
)

// These limits are far above what is of use.
const (
	maxStages = 1000
	maxJitter = 1000
)

// Settings decide what is learnt. A zero stands for the default.
type Settings struct {
	_ struct{} // literals must name their fields

	// Recipe defaults to basic features and gentle stumps, with a hit rate of 0.999 and a
	// false-alarm rate of 0.5 in at most 200 trees.
	Recipe
	// Stages is the most to train; the default is 20.
	Stages int
	// Target ends training once that share of the backgrounds' windows is accepted. The default is
	// FalseAlarm to the power of Stages.
	Target float64
	// Positives and Negatives are the most for one stage. The defaults are all that pass the stages
	// before, and as many negatives as there are positives, but at least 5000.
	Positives, Negatives int
	// Mirror adds the mirror images of the positives and the backgrounds.
	Mirror bool
	// Jitter adds so many copies of each positive, a little shifted, scaled and turned.
	Jitter int
	// Seed varies the jitter and the choice of negatives.
	Seed uint64
}

// WithDefaults fills in what does not depend on the data, and reports what is out of range.
func (s Settings) WithDefaults() (Settings, error) {
	s.Features, s.Variant = cmp.Or(s.Features, "basic"), cmp.Or(s.Variant, boost.Gentle)
	s.HitRate, s.FalseAlarm = cmp.Or(s.HitRate, 0.999), cmp.Or(s.FalseAlarm, 0.5)
	s.MaxTrees, s.Depth, s.Stages = cmp.Or(s.MaxTrees, 200), cmp.Or(s.Depth, 1), cmp.Or(s.Stages, 20)
	switch {
	case !(s.HitRate > 0 && s.HitRate <= 1):
		return s, fmt.Errorf("a hit rate of %v is out of range: it is a share, such as 0.995", s.HitRate)
	case !(s.FalseAlarm > 0 && s.FalseAlarm < 1):
		return s, fmt.Errorf("a false-alarm rate of %v is out of range: it is a share under 1, such as 0.5",
			s.FalseAlarm)
	case !(s.Target >= 0 && s.Target < 1):
		return s, fmt.Errorf("a target of %v is out of range: it is a share under 1, such as 1e-6", s.Target)
	case s.Stages < 0 || s.Stages > maxStages:
		return s, fmt.Errorf("%d stages are out of range: the limit is %d", s.Stages, maxStages)
	case s.Jitter < 0 || s.Jitter > maxJitter:
		return s, fmt.Errorf("%d jittered copies are out of range: the limit is %d", s.Jitter, maxJitter)
	case s.Positives < 0 || s.Negatives < 0 || s.MaxTrees < 0:
		return s, fmt.Errorf("%d is not a number of examples or trees", min(s.Positives, s.Negatives, s.MaxTrees))
	}
	return s, boost.Training{Settings: s.boosterSettings(), Features: s.Features}.Check()
}

func (s Settings) withCounts(positives int) Settings {
	s.Positives = min(cmp.Or(s.Positives, positives), positives)
	s.Negatives = cmp.Or(s.Negatives, max(s.Positives, 5000))
	return s
}

// DefaultTarget is what a zero Target stands for.
func (s Settings) DefaultTarget() float64 {
	target := 1.0
	for range s.Stages {
		target *= s.FalseAlarm
	}
	return target
}

func (s Settings) boosterSettings() boost.Settings {
	return boost.Settings{Variant: s.Variant, Rounds: s.MaxTrees, Depth: s.Depth, Trim: s.Trim}
}

// copies is the number of positives that each given one becomes.
func (s Settings) copies() int {
	if s.Mirror {
		return 2 * (1 + s.Jitter)
	}
	return 1 + s.Jitter
}

// identity is stored in checkpoints, so neither its keys nor the text of its values may change.
// It leaves out when to stop, so that a finished cascade can be given more stages.
func (s Settings) identity(positivesHash, backgroundsHash string) map[string]string {
	return map[string]string{
		"the job": "cascade", "the positives": positivesHash, "the backgrounds": backgroundsHash,
		"the feature set": s.Features, "the variant": string(s.Variant), "the trimming": digest.Share(s.Trim),
		"the hit rate": digest.Share(s.HitRate), "the false-alarm rate": digest.Share(s.FalseAlarm),
		"the most trees": strconv.Itoa(s.MaxTrees), "the depth": strconv.Itoa(s.Depth),
		"the number of positives": strconv.Itoa(s.Positives), "the number of negatives": strconv.Itoa(s.Negatives),
		"mirroring": strconv.FormatBool(s.Mirror), "the jitter": strconv.Itoa(s.Jitter),
		"the seed": strconv.FormatUint(s.Seed, 10),
	}
}
