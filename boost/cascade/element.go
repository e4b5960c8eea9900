package cascade

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// element is a node of an XML file. The parser is ours because encoding/xml would take longer than
// a detection, and refuses comments that OpenCV accepts.
type element struct {
	name, text string
	line       int
	children   []*element
}

// parseXML returns a nameless element whose children are the file's top-level elements.
func parseXML(rest string) (*element, error) {
	open, line := []*element{{line: 1}}, 1
	for {
		inside := open[len(open)-1]
		text, after, more := strings.Cut(rest, "<")
		if words := strings.TrimSpace(text); words != "" && inside.text == "" {
			inside.text = words
		} else if words != "" {
			inside.text += " " + words
		}
		if len(inside.text) > maxText {
			return nil, fmt.Errorf("line %d: <%s> holds more text than any part of a cascade", inside.line, inside.name)
		}
		if line += strings.Count(text, "\n"); !more {
			break
		}
		end := ">"
		if strings.HasPrefix(after, "!--") {
			end = "-->"
		}
		var tag string
		if tag, rest, more = strings.Cut(after, end); !more || tag == "" {
			return nil, fmt.Errorf("line %d: a tag or comment is unfinished: the file is cut short or damaged", line)
		}
		switch name := tagName(tag); {
		case tag[0] == '!' || tag[0] == '?':
		case tag[0] == '/' && len(open) == 1:
			return nil, fmt.Errorf("line %d: </%s> closes nothing", line, name)
		case tag[0] == '/' && name != inside.name:
			return nil, fmt.Errorf("line %d: </%s> does not close the <%s> of line %d",
				line, name, inside.name, inside.line)
		case tag[0] == '/':
			open = open[:len(open)-1]
		default:
			child := &element{name: name, line: line}
			if inside.children = append(inside.children, child); !strings.HasSuffix(tag, "/") {
				open = append(open, child)
			}
		}
		line += strings.Count(tag, "\n")
	}
	if inside := open[len(open)-1]; len(open) > 1 {
		return nil, fmt.Errorf("line %d: the file ends inside the <%s> of line %d: it is cut short",
			line, inside.name, inside.line)
	}
	return open[0], nil
}

const (
	maxText = 1 << 17
	maxName = 80
)

func tagName(tag string) string {
	tag = strings.Trim(tag, "/")
	if end := strings.IndexAny(tag, " \t\r\n"); end >= 0 {
		tag = tag[:end]
	}
	return tag[:min(len(tag), maxName)]
}

// find returns the first child of that name, or nil.
func (e *element) find(name string) *element {
	for _, child := range e.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

// optional returns an empty element for a missing child.
func (e *element) optional(name string) *element {
	if child := e.find(name); child != nil {
		return child
	}
	return &element{name: name, line: e.line}
}

// reader takes values from elements. It keeps the first failure, and gives zeros for what is wrong.
type reader struct{ err error }

func (r *reader) fail(at *element, format string, values ...any) {
	r.report(at, fmt.Errorf(format, values...))
}

func (r *reader) report(at *element, err error) {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("line %d: %w", at.line, err)
	}
}

func (r *reader) child(e *element, name string) *element {
	if e.find(name) == nil {
		r.fail(e, "<%s> has no <%s>", e.name, name)
	}
	return e.optional(name)
}

// list returns the items of a child that must have some.
func (r *reader) list(e *element, name string) []*element {
	list := r.child(e, name)
	if len(list.children) == 0 {
		r.fail(list, "<%s> is empty", name)
	}
	return list.children
}

// words splits an element's text, which must hold exactly count words.
func (r *reader) words(e *element, count int) []string {
	words := strings.Fields(e.text)
	if len(words) != count {
		r.fail(e, "<%s> holds %d values, not %d", e.name, len(words), count)
		return make([]string, count)
	}
	return words
}

func (r *reader) integer(at *element, word string) int {
	value, err := strconv.ParseInt(word, 10, 32)
	if err != nil {
		r.fail(at, "%.40q in <%s> is not a 32-bit integer", word, at.name)
		return 0
	}
	return int(value)
}

// float rounds twice, as OpenCV does.
func (r *reader) float(at *element, word string) float32 {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || !finite(float32(value)) {
		r.fail(at, "%.40q in <%s> is not a finite number", word, at.name)
		return 0
	}
	return float32(value)
}

func (r *reader) integerIn(e *element) int   { return r.integer(e, r.words(e, 1)[0]) }
func (r *reader) floatIn(e *element) float32 { return r.float(e, r.words(e, 1)[0]) }

// flag is false for an empty element.
func (r *reader) flag(e *element) bool { return r.integer(e, cmp.Or(e.text, "0")) != 0 }

func finite(value float32) bool { return math.Abs(float64(value)) <= math.MaxFloat32 }
