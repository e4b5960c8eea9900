package cli

import (
	"fmt"
	"slices"

	"github.com/gridboost/gridboost/internal/sys/supervise"
)

// claimStatusFile starts the status file early, so that it also reports bad flags.
// It must be none of the job's other files.
func (p *process) claimStatusFile(f *farmFlags, others []namedPath) error {
	if f.statusFile == "" || p.launch.Rank != 0 {
		return nil
	}
	others = slices.Concat(others, f.outputs(), []namedPath{{"--workers-file", f.config.WorkersFile}})
	if err := checkOutputs(others, namedPath{"--status-file", f.statusFile}); err != nil {
		return err
	}
	if supervise.StatusFile(f.statusFile).HoldsOtherContent() { // It is replaced before the inputs are known.
		return badInput(fmt.Errorf("--status-file would replace %s, which is not a status file", f.statusFile))
	}
	p.statusFile = supervise.StatusFile(f.statusFile)
	return p.statusFile.Start()
}
