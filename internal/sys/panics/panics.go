// Package panics turns a panic into an error, which can cross goroutines and ranks.
package panics

import (
	"fmt"
	"runtime/debug"
	"strings"
)

// Error is a recovered panic.
type Error struct{ Value, Stack string }

// Error indents the stack, which marks it as a quotation in a message that is otherwise one line.
func (e *Error) Error() string {
	return "panic: " + e.Value + "\n  " + strings.ReplaceAll(strings.TrimSpace(e.Stack), "\n", "\n  ")
}

// Catch returns the error of step, or an *Error if step panics.
// A panic with an *Error keeps the stack of the goroutine on which it first arose.
func Catch(step func() error) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Error:
			err = value
		default:
			err = &Error{Value: fmt.Sprint(value), Stack: string(debug.Stack())}
		}
	}()
	return step()
}
