package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/gridboost/gridboost/internal/sys/urltext"
	"github.com/gridboost/gridboost/sched/farm"
)

// statusLine keeps one line up to date on a terminal, and writes plain lines to a log.
type statusLine struct {
	log      io.Writer
	terminal bool
	shown    time.Time // is when the last line was written
	open     bool      // is set while the terminal's last line is unfinished
}

func newStatusLine(out io.Writer) *statusLine {
	file, isFile := out.(*os.File)
	return &statusLine{log: out, terminal: isFile && term.IsTerminal(int(file.Fd()))}
}

func (l *statusLine) show(line string) {
	if l.shown, l.open = time.Now(), l.terminal; l.terminal {
		fmt.Fprintf(l.log, "\r%s\x1b[K", line)
	} else {
		fmt.Fprintln(l.log, line)
	}
}

func (l *statusLine) clear() {
	if l.open {
		fmt.Fprint(l.log, "\r\x1b[K")
		l.open = false
	}
}

// notice writes a line that stays.
func (l *statusLine) notice(text string) {
	l.clear()
	l.shown = time.Now()
	fmt.Fprintln(l.log, urltext.RedactAll(text))
}

// warn is the one place where a warning reaches standard error.
func (l *statusLine) warn(warnings ...string) {
	for _, warning := range warnings {
		l.notice(farm.Warning{Text: warning}.String())
	}
}
