package smps

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

var stochSections = []string{"STOCH", "NAME", "INDEP", "BLOCKS", "SCENARIOS"}

// stoch is what a stoch file says.
type stoch struct {
	*core
	blocks   []Block
	warnings []string

	labels    []label        // one for each block
	named     map[string]int // blocks, by their labels' names
	owners    map[Target]int // the block that changes each number
	scenarios map[string]int // outcomes of the block of scenarios
	operation string         // REPLACE, ADD or MULTIPLY

	// open is the block whose last outcome is being read, or -1 if there is none.
	open      int
	inherited map[Target]int  // the index of each change that this outcome took from its parent
	own       map[Target]bool // what this outcome changes itself
}

type label struct {
	name string
	line int
}

func (c *core) readStoch(s *source) (*stoch, error) {
	r := &stoch{core: c, named: map[string]int{}, owners: map[Target]int{}, scenarios: map[string]int{}}
	if err := s.each(r.readLine); err != nil {
		return nil, err
	}
	for b, block := range r.blocks {
		sum := 0.0
		for _, o := range block.Outcomes {
			sum += o.Probability
		}
		text := fmt.Sprintf("line %d: the probabilities of %s add up to %.9g", r.labels[b].line, r.labels[b].name, sum)
		const exact, rounded = 1e-5, 1.001e-3
		if off := math.Abs(sum - 1); off > rounded {
			return nil, errors.New(text + ", not 1")
		} else if off > exact && len(r.warnings) == 0 {
			r.warnings = append(r.warnings, s.path+": "+text+"; such sums are scaled to 1")
		}
		for k := range block.Outcomes {
			block.Outcomes[k].Probability /= sum
		}
	}
	return r, nil
}

func (r *stoch) readLine(l line) error {
	if l.header {
		return r.readHeader(l)
	}
	if len(l.fields) < 3 {
		return fmt.Errorf("%.40q is neither a section nor a whole line of %s", strings.Join(l.fields, " "), l.section)
	}
	word := strings.ToUpper(l.fields[0])
	_, isRow := r.rows[l.fields[1]]
	_, isColumn := r.columns[word]
	keyword := !isRow || !isColumn // a column may be named BL or SC
	switch {
	case l.section == "STOCH" || l.section == "NAME":
		return fmt.Errorf("expected INDEP, BLOCKS or SCENARIOS, not %.40q", l.fields[0])
	case l.section == "INDEP":
		return r.readIndependent(l)
	case l.section == "BLOCKS" && word == "BL" && keyword:
		return r.readBlock(l)
	case l.section == "SCENARIOS" && word == "SC" && keyword:
		return r.readScenario(l)
	case r.open < 0:
		return fmt.Errorf("expected %s before the first value", l.section[:2])
	}
	changes, err := r.readChanges(l.fields)
	if err != nil {
		return err
	}
	return r.add(changes)
}

func (r *stoch) readHeader(l line) error {
	r.open, r.operation = -1, "REPLACE"
	if l.section == "STOCH" || l.section == "NAME" {
		return nil
	}
	for _, word := range l.fields {
		switch word = strings.ToUpper(word); word {
		case "DISCRETE":
		case "REPLACE", "ADD", "MULTIPLY":
			r.operation = word
		default:
			return fmt.Errorf("%s %.20s is not supported: distributions must be DISCRETE", l.section, word)
		}
	}
	return nil
}

// block returns the index of the block of a name, which may be new.
func (r *stoch) block(name string, l line) int {
	b, known := r.named[name]
	if !known {
		b = len(r.blocks)
		r.named[name], r.blocks, r.labels = b, append(r.blocks, Block{}), append(r.labels, label{name, l.number})
	}
	return b
}

// begin adds an outcome to a block. It starts as a copy of the parent, unless that is -1.
func (r *stoch) begin(b, parent int, probability string) error {
	p, err := parseValue(probability)
	if err != nil {
		return err
	}
	if p < 0 || p > 1 {
		return fmt.Errorf("the probability %s is not between 0 and 1", probability)
	}
	o := Outcome{Probability: p}
	if parent >= 0 {
		o.Changes = slices.Clone(r.blocks[b].Outcomes[parent].Changes)
	}
	r.open, r.inherited, r.own = b, map[Target]int{}, map[Target]bool{}
	for k, change := range o.Changes {
		r.inherited[change.Target] = k
	}
	r.blocks[b].Outcomes = append(r.blocks[b].Outcomes, o)
	return nil
}

func (r *stoch) add(changes []Change) error {
	outcomes := r.blocks[r.open].Outcomes
	o := &outcomes[len(outcomes)-1]
	for _, change := range changes {
		t := change.Target
		if owner, owned := r.owners[t]; owned && owner != r.open {
			return fmt.Errorf("%s already has a distribution, from line %d", r.describe(t), r.labels[owner].line)
		}
		if r.own[t] && slices.Contains(o.Changes, change) {
			continue
		} else if r.own[t] {
			return fmt.Errorf("%s is given twice in one outcome", r.describe(t))
		}
		r.owners[t], r.own[t] = r.open, true
		if k, found := r.inherited[t]; found {
			o.Changes[k] = change
		} else {
			o.Changes = append(o.Changes, change)
		}
	}
	return nil
}

// readIndependent reads a change, perhaps a period, and a probability.
func (r *stoch) readIndependent(l line) error {
	length, last := max(r.boundLength(l.fields), 3), len(l.fields)-1
	if last != length && last != length+1 {
		return errors.New("expected a column or RHS, a row, a value, perhaps a period, and a probability")
	}
	changes, err := r.readChanges(l.fields[:length])
	if err != nil || len(changes) == 0 {
		return err
	}
	if err := r.begin(r.block(r.describe(changes[0].Target), l), -1, l.fields[last]); err != nil {
		return err
	}
	return r.add(changes)
}

// readBlock starts an outcome. The later ones of a block list only how they differ from the first.
func (r *stoch) readBlock(l line) error {
	if len(l.fields) != 3 && len(l.fields) != 4 {
		return errors.New("expected BL, a block's name, a period and a probability")
	}
	b := r.block(fmt.Sprintf("the block %q", l.fields[1]), l)
	return r.begin(b, min(len(r.blocks[b].Outcomes), 1)-1, l.fields[len(l.fields)-1])
}

func (r *stoch) readScenario(l line) error {
	if len(l.fields) != 4 && len(l.fields) != 5 {
		return errors.New("expected SC, a scenario's name, its parent, a probability and a period")
	}
	name, parentName := l.fields[1], l.fields[2]
	parent, known := r.scenarios[parentName]
	if !known {
		if parent = -1; !strings.EqualFold(strings.Trim(parentName, `'"`), "ROOT") {
			return fmt.Errorf("the parent %.40q is neither ROOT nor an earlier scenario", parentName)
		}
	}
	if _, known := r.scenarios[name]; known {
		return fmt.Errorf("there are two scenarios named %q", name)
	}
	b := r.block("the scenarios", l)
	r.scenarios[name] = len(r.blocks[b].Outcomes)
	return r.begin(b, parent, l.fields[3])
}
