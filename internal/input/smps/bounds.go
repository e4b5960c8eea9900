package smps

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// valuedBounds says what the types of bound that have a value set to it.
var valuedBounds = map[string][]Kind{"LO": {Lower}, "UP": {Upper}, "FX": {Lower, Upper}}

// infiniteBounds says what the other types make infinite.
var infiniteBounds = map[string][]Kind{"MI": {Lower}, "PL": {Upper}, "FR": {Lower, Upper}}

func (c *core) readBound(fields []string) error {
	name, fields := strings.ToUpper(fields[0]), fields[1:]
	kinds, valued := valuedBounds[name]
	value := 0.0
	switch {
	case name == "BV" || name == "LI" || name == "UI" || name == "SC" || name == "SI":
		return errInteger
	case valued && len(fields) < 2, len(fields) > 3:
		return errors.New("expected a type of bound, a set's name, a column and a value")
	case valued:
		var err error
		if value, err = parseValue(fields[len(fields)-1]); err != nil {
			return err
		}
		fields = fields[:len(fields)-1]
	default:
		if kinds = infiniteBounds[name]; kinds == nil {
			return fmt.Errorf("%.20q is no type of bound: those are LO, UP, FX, FR, MI and PL", name)
		}
		// Some programs write a value that means nothing.
		last := fields[len(fields)-1]
		_, isColumn := c.columns[last]
		if _, err := parseValue(last); len(fields) == 3 || len(fields) == 2 && !isColumn && err == nil {
			fields = fields[:len(fields)-1]
		}
	}
	j, err := c.column(fields[len(fields)-1])
	if err != nil || len(fields) == 2 && !c.inUse("BOUNDS", fields[0]) {
		return err
	}
	for _, kind := range kinds {
		if !valued {
			if value = math.Inf(1); kind == Lower {
				value = -value
			}
		}
		t := Target{Kind: kind, Index: j}
		if err := c.checkFinite(t, value); err != nil {
			return err
		}
		if old := *c.At(t); c.given[t] && old != value && !math.IsInf(old, 0) {
			c.warn("%s is given twice, and the later value, %g, is used", c.describe(t), value)
		}
		c.given[t], *c.At(t) = true, value
	}
	return nil
}
