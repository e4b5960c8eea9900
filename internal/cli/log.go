package cli

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"sync"
	"time"

	"github.com/gridboost/gridboost/internal/sys/infile"
	"github.com/gridboost/gridboost/internal/sys/safefile"
)

// timedWriter starts each line with the time.
type timedWriter struct {
	out         io.Writer
	plainErrors bool // leaves the line of an error as it is, since scripts match it

	mutex   sync.Mutex
	midLine bool
}

func (w *timedWriter) Write(text []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var timed []byte
	for line := range bytes.Lines(text) {
		plain := w.midLine || w.plainErrors && bytes.HasPrefix(line, []byte("gridboost: "))
		if !plain {
			timed = time.Now().AppendFormat(timed, time.RFC3339+" ")
		}
		timed, w.midLine = append(timed, line...), line[len(line)-1] != '\n'
	}
	_, _ = w.out.Write(timed) // A full disk must not stop the job, or keep its messages from their other stream.
	return len(text), nil
}

// timedIfFile adds times to a standard error that is a regular file.
func timedIfFile(stderr io.Writer) io.Writer {
	if file, isFile := stderr.(*os.File); isFile && isOn(cmp.Or(os.Getenv("GRIDBOOST_LOG_TIMES"), "1")) {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return &timedWriter{out: stderr, plainErrors: true}
		}
	}
	return stderr
}

// lateFile is opened by its first Write.
type lateFile func() (*os.File, error)

func (open lateFile) Write(text []byte) (int, error) {
	file, err := open()
	if err != nil {
		return 0, err
	}
	return file.Write(text)
}

// startLog copies standard error to a file. A rank other than 0 opens it only for an error of its own.
func (p *process) startLog(path string) error {
	safefile.Watch(namedPath{"--log", path})
	openOnce := sync.OnceValues(func() (*os.File, error) {
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	})
	open := func() (*os.File, error) {
		if err := safefile.Clash(path); err != nil { // Not even that error is appended to an input.
			return nil, err
		}
		return openOnce()
	}
	if p.launch.Rank == 0 {
		if _, err := open(); err != nil {
			return infile.Error("--log "+path, err)
		}
	}
	p.ownStderr = io.MultiWriter(&timedWriter{out: lateFile(open)}, p.ownStderr)
	p.connectStreams()
	return nil
}
