package cli

import (
	"errors"
	"fmt"
	"image"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/sched/farm"
)

// textFlag is a string of any named type.
type textFlag[T ~string] struct{ text *T }

func (t textFlag[T]) Type() string          { return "string" }
func (t textFlag[T]) String() string        { return string(*t.text) }
func (t textFlag[T]) Set(text string) error { *t.text = T(text); return nil }

// durationFlag is a time such as 90m, or as batch systems write it, [DAYS-]HOURS:MINUTES:SECONDS.
type durationFlag time.Duration

var clockTime = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,5}):([0-5]?\d):([0-5]?\d)$`)

func (d *durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if *d == 0 {
		return "0" // The help shows no default for this text.
	}
	return time.Duration(*d).String()
}

func (d *durationFlag) Set(text string) error {
	value, err := time.ParseDuration(text)
	if parts := clockTime.FindStringSubmatch(text); parts != nil {
		for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
			count, _ := strconv.Atoi(parts[i+1]) // Absent days read as 0.
			value += time.Duration(count) * unit
		}
	} else if err != nil || value < 0 {
		return errors.New("write a time such as 45s, 1h30m or 01:30:00")
	}
	*d = durationFlag(value)
	return nil
}

// sizeFlag is written WxH, or as the side of a square.
type sizeFlag struct{ width, height *int }

func sizeOf(p *image.Point) sizeFlag { return sizeFlag{&p.X, &p.Y} }

func (s sizeFlag) Type() string { return "WxH" }

func (s sizeFlag) String() string {
	if *s.width == 0 {
		return ""
	}
	return fmt.Sprintf("%dx%d", *s.width, *s.height)
}

func (s sizeFlag) Set(text string) error {
	sides := strings.SplitN(strings.NewReplacer("X", "x", "×", "x").Replace(text), "x", 2)
	width, badWidth := strconv.ParseUint(sides[0], 10, 30)
	height, badHeight := strconv.ParseUint(sides[len(sides)-1], 10, 30)
	if badWidth != nil || badHeight != nil {
		return errors.New("write a width and a height, such as 24x24")
	}
	*s.width, *s.height = int(width), int(height)
	return nil
}

// windowFlag is a size that features can be laid over.
type windowFlag struct{ sizeFlag }

func windowOf(width, height *int) windowFlag { return windowFlag{sizeFlag{width, height}} }

func (w windowFlag) Set(text string) error {
	if err := w.sizeFlag.Set(text); err != nil {
		return err
	}
	return haar.CheckWindow(*w.width, *w.height, haar.None)
}

// parseSlowdown reads RANK:FACTOR or RANK:FACTOR@ROUND.
func parseSlowdown(text string) (farm.Slowdown, error) {
	rank, rest, _ := strings.Cut(text, ":")
	factor, from, hasFrom := strings.Cut(rest, "@")
	s := farm.Slowdown{From: 1}
	var errs [3]error
	s.Rank, errs[0] = strconv.Atoi(rank)
	s.Factor, errs[1] = strconv.ParseFloat(factor, 64)
	if hasFrom {
		s.From, errs[2] = strconv.Atoi(from)
	}
	if errs != [3]error{} || s.Rank < 0 || !(s.Factor >= 1 && s.Factor <= 1000) || s.From < 1 {
		return s, fmt.Errorf("%q is not RANK:FACTOR[@ROUND] with a factor from 1 to 1000, such as 2:3@10", text)
	}
	return s, nil
}

// parseSite reads NAME=MEMBER[,MEMBER...].
func parseSite(text string) (farm.Site, error) {
	name, members, _ := strings.Cut(text, "=")
	s := farm.Site{Name: strings.TrimSpace(name), Members: strings.Split(members, ",")}
	for i, member := range s.Members {
		s.Members[i] = strings.TrimSpace(member)
		if _, err := path.Match(member, ""); err != nil || s.Name == "" || s.Members[i] == "" {
			return s, fmt.Errorf("%q is not a name and its ranks or hosts, such as east=1-8 or east=node1*,node2*",
				text)
		}
	}
	return s, nil
}
