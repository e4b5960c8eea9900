package cli

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/gridboost/gridboost/boost"
	"github.com/gridboost/gridboost/internal/sys/plural"
)

// progress shows the rounds of train.
type progress struct {
	*statusLine
	settings boost.Settings
	data     string    // describes the examples, once they are loaded
	classes  int       // counts the classes if there are more than two, and is otherwise 0
	errors   []float64 // holds the training error of each round
	loss     float64   // is the latest on the validation data, or 0
	pace     float64   // is the recent mean of the seconds that a round takes
	// The time left is real, so a simulated job's pace is taken from when each round ended.
	simulated bool
	ended     time.Time
}

func (p *progress) plan(plan boost.MemoryPlan) {
	fmt.Fprintln(p.log, p.data)
	fmt.Fprintln(p.log, describeMemory(plan))
}

func (p *progress) round(round int, vote boost.Vote, seconds float64) {
	p.errors, p.loss = append(p.errors, vote.TrainError), cmp.Or(vote.ValidationLoss, p.loss)
	if p.simulated {
		seconds, p.ended = time.Since(p.ended).Seconds(), time.Now()
	}
	// The first round also prepares the features, so it says little about the others.
	if len(p.errors) > 1 {
		p.pace += (seconds - p.pace) / float64(min(len(p.errors)-1, 10))
	}
	pause := 10 * time.Second
	if p.terminal {
		pause = 100 * time.Millisecond
	}
	alwaysLogged := !p.terminal && (round <= 10 || round <= 200 && round%10 == 0)
	if time.Since(p.shown) < pause && !alwaysLogged {
		return
	}
	line := fmt.Sprintf("round %d", round)
	if p.settings.TargetError == nil && p.settings.Patience == 0 {
		line += fmt.Sprintf("/%d", p.allRounds())
	}
	line += fmt.Sprintf(": error %.4f, training error %.2f%%", vote.Error, 100*vote.TrainError)
	if p.loss > 0 {
		line += fmt.Sprintf(", validation loss %.4f", p.loss)
	}
	if rounds, known := p.roundsLeft(round); known && p.settings.Patience == 0 {
		if left := time.Duration(rounds * p.pace * float64(time.Second)).Round(time.Second); left > 0 {
			line += fmt.Sprintf(", about %v left", left)
		}
	}
	p.show(line)
}

func (p *progress) allRounds() int { return p.settings.Rounds * max(p.classes, 1) }

// roundsLeft assumes that the training error falls by a constant factor each round, if there is a target.
func (p *progress) roundsLeft(round int) (left float64, known bool) {
	left = float64(p.allRounds() - round)
	if p.settings.TargetError == nil {
		return left, true
	}
	if p.classes > 0 { // Each class has an error curve of its own.
		return 0, false
	}
	const leastTarget = 1e-4 // a falling curve never reaches zero
	last := len(p.errors) - 1
	earlier, now := p.errors[last/2], p.errors[last]
	if now == 0 || now >= earlier {
		return 0, false
	}
	fall := math.Log(earlier/now) / float64(last-last/2)
	return max(0, min(left, math.Log(now/max(*p.settings.TargetError, leastTarget))/fall)), true
}

func (p *progress) finish(result *boost.Result, began time.Time) {
	reason := map[boost.Stop]string{
		boost.StopTarget: "the target error is reached", boost.StopPerfect: "a stump makes no mistake",
		boost.StopRounds: "all rounds have run", boost.StopExhausted: "every feature is used",
		boost.StopChance: "no stump beats chance", boost.StopPatience: "the validation loss has stopped falling",
	}[result.Stop]
	if result.Stop == boost.StopPerfect && p.settings.Depth > 1 {
		reason = "a tree makes no mistake"
	}
	if result.Stop == boost.StopRounds && p.settings.TargetError != nil {
		reason += ", but the target error is not reached"
	}
	fmt.Fprintf(p.log, "stopped after %s in %s: %s",
		plural.Count(len(result.Votes), "round"), elapsed(result.Record, began), reason)
	if p.classes > 0 {
		fmt.Fprintf(p.log, " (for the last of %d classes); eval gives the error over all of them", p.classes)
	} else if n := len(result.Votes); n > 0 {
		fmt.Fprintf(p.log, "; training error %.2f%%", 100*result.Votes[n-1].TrainError)
	}
	fmt.Fprintln(p.log)
	if kept := len(result.Model.Stumps); result.Model.ProbabilityScale > 0 {
		fmt.Fprintf(p.log, "the model ends with round %d, and has a validation loss of %.4f\n",
			kept, result.Votes[kept-1].ValidationLoss)
	}
}
