package farm_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/comm/local"
	"github.com/gridboost/gridboost/sched/farm"
)

func TestWarningsGoToOnWarningOrElseToNotice(t *testing.T) {
	for _, test := range []struct {
		kind farm.WarningKind
		text string
		run  func(t *testing.T, config farm.Config)
	}{
		{farm.WarnWorkerLost, "rank 1", runWithALostWorker},
		{farm.WarnPool, "the tree topology acts as master", runTasksOnATree},
		{farm.WarnCheckpoint, "damaged", runFromADamagedCheckpoint},
	} {
		t.Run(test.text, func(t *testing.T) {
			var notices []string
			var warnings []farm.Warning
			prefixed := func(notice string) bool { return strings.HasPrefix(notice, "warning: ") }
			config := farm.Config{Notice: func(text string) { notices = append(notices, text) }}
			test.run(t, config)
			if i := slices.IndexFunc(notices, prefixed); i < 0 || !strings.Contains(notices[i], test.text) {
				t.Errorf("without OnWarning the notices are %q", notices)
			}

			notices, config.OnWarning = nil, func(w farm.Warning) { warnings = append(warnings, w) }
			test.run(t, config)
			if len(warnings) != 1 || slices.ContainsFunc(notices, prefixed) {
				t.Fatalf("the warnings are %q, and the notices %q", warnings, notices)
			}
			if w := warnings[0]; w.Kind != test.kind || !strings.Contains(w.Text, test.text) || prefixed(w.Text) {
				t.Errorf("got kind %d and %q, want kind %d and no prefix", w.Kind, w.Text, test.kind)
			}
		})
	}
}

func runWithALostWorker(t *testing.T, config farm.Config) {
	tr := surviving(2, 2)
	tr.config.Notice, tr.config.OnWarning = config.Notice, config.OnWarning
	tr.comms[1].Kill()
	tr.run(t.Context(), tr.app())
	tr.survived(t, 1)
}

func runTasksOnATree(t *testing.T, config farm.Config) {
	config.Topology = farm.Tree
	v, _, err := runTasks(t.Context(), local.New(3), config, same(tree(3)))
	v.eachOnce(t, err, 3)
}

func runFromADamagedCheckpoint(t *testing.T, config farm.Config) {
	path := filepath.Join(t.TempDir(), "job")
	resumes(t, path, 1, 3, 0)
	write(t, path, read(t, path)[:60])
	tr := newTrial(1, 40, 3)
	config.Checkpoints.Path = path
	tr.config = config
	tr.succeed(t)
}
