package reduce

import (
	"fmt"

	"github.com/gridboost/gridboost/internal/sys/filesum"
	"github.com/gridboost/gridboost/sched/internal/journal"
)

// identify adds to a job's identity what the files' samples may miss. Local files are read in full only for a job
// with a checkpoint. One that may merely be rescued goes by their times, and keeps to that when it is resumed.
func (s *Store) identify(identity map[string]string, checkpoint string) (err error) {
	const timesName = "?the files' times"
	var paths []string
	var times []byte
	for file, copies := range s.copies {
		for _, c := range copies {
			_, isLocal := c.storage.(*localFile)
			switch v, sample := c.known(); {
			case sample == "":
			case isLocal:
				paths, times = append(paths, c.name), fmt.Appendln(times, v.stamp)
			default: // Files may share a name, as that leaves out the URL's query.
				identity[fmt.Sprintf("?the version of file %d at %s", file+1, c.name)] = v.stamp
			}
		}
	}
	switch {
	case paths == nil:
	case checkpoint == "" || journal.Peek(checkpoint).Identity[timesName] != "":
		identity[timesName] = digest(times)
	default:
		identity["?the content"], err = filesum.Files(paths)
	}
	return err
}
