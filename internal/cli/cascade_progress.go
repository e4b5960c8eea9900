package cli

import (
	"fmt"
	"time"

	"github.com/gridboost/gridboost/boost/cascade"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// cascadeProgress gives each stage a line, and in between shows the stage in training.
type cascadeProgress struct{ *statusLine }

func (p cascadeProgress) plan(plan cascade.Plan) {
	if plan.Faint > 0 {
		p.warn(fmt.Sprintf("left out %s too faint for a Haar detector", plural.Count(plan.Faint, "positive")))
	}
	p.notice(fmt.Sprintf("each stage takes up to %d positives, and %d of the backgrounds' %d windows", plan.Positives, plan.Negatives, plan.Windows))
	p.notice(describeMemory(plan.Memory))
}

func (p cascadeProgress) round(s cascade.StageReport, _ float64) {
	if since := time.Since(p.shown); since < 100*time.Millisecond || !p.terminal && since < 30*time.Second {
		return
	}
	switch {
	case s.Negatives == 0:
		p.show(fmt.Sprintf("stage %d: mining negatives", s.Stage))
	case s.Trees > 0:
		p.show(fmt.Sprintf("stage %d so far: %s, false alarms %.3f", s.Stage, plural.Count(s.Trees, "tree"), s.FalseAlarm))
	}
}

func (p cascadeProgress) stage(s cascade.StageReport, wanted float64, began time.Time) {
	line := fmt.Sprintf("stage %d: %s; hits %.4f of %d, false alarms %.3f of %d; acceptance before it %.3g; %.1f s",
		s.Stage, plural.Count(s.Trees, "tree"), s.HitRate, s.Positives, s.FalseAlarm, s.Negatives, s.Acceptance, time.Since(began).Seconds())
	if s.FalseAlarm > wanted {
		line += "; it misses the false-alarm rate"
	}
	p.notice(line)
}

func (p cascadeProgress) finish(result *cascade.Result, path string, began time.Time) {
	reason := map[cascade.Ending]string{
		cascade.AllStages:  "all stages are trained",
		cascade.TargetMet:  "the target is met",
		cascade.Exhausted:  "the backgrounds are exhausted; more of them would allow more stages",
		cascade.NoProgress: "another stage would reject no negative at this hit rate",
	}[result.Ending]
	p.notice(fmt.Sprintf("stopped after %s in %.1f s: %s. %s accepts about %.3g of the backgrounds' windows",
		plural.Count(len(result.Stages), "stage"), time.Since(began).Seconds(), reason, path, result.Acceptance))
}

func whyNoStage(result *cascade.Result) string {
	switch {
	case result.Ending != cascade.Exhausted:
		return "no feature tells the positives from the backgrounds at this hit rate"
	case result.Cascade.UsesLBP:
		return "the backgrounds are exhausted, as they have no window outside the objects' boxes"
	}
	return "the backgrounds are exhausted, as no window outside the objects has the contrast that a Haar detector needs (a standard deviation above 10)"
}
