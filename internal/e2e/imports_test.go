package e2e_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gridboost/gridboost"

// mayImport holds the import rules of docs/architecture.md. A name covers the packages below it, and the
// first rule that covers a package is its only one. A name after "!" is barred.
var mayImport = []struct{ from, to string }{
	{"internal/cli", "boost comm internal sched"},
	{"internal/sys", "internal/sys"},
	{"internal", "boost comm internal sched !comm/mpi !internal/cli"},
	{"boost", "boost comm sched internal/sys !comm/mpi"},
	{"sched/sim", "sched comm internal/sys !comm/mpi"},
	{"sched/reduce", "sched comm internal/sys !comm/mpi !sched/sim"},
	{"sched/farm", "sched comm internal/sys !comm/mpi !sched/sim !sched/reduce"},
	{"sched/etc", "internal/sys"},
	{"sched/internal/virtual", "comm internal/sys !comm/mpi"},
	{"sched/internal", "sched internal/sys !sched/farm !sched/sim !sched/reduce"},
	{"sched", "sched/internal/measure"},
	{"comm", "comm internal/sys !comm/mpi"},
	{"docs/examples", "boost comm sched"},
	{"", "internal/cli"},
}

func covers(name, path string) bool {
	return name == "" || path == name || strings.HasPrefix(path, name+"/")
}

func allowed(from, to string) bool {
	for _, rule := range mayImport {
		if covers(rule.from, from) {
			names := strings.Fields(rule.to)
			return slices.ContainsFunc(names, func(name string) bool { return covers(name, to) }) &&
				!slices.ContainsFunc(names, func(name string) bool { return covers(name, "!"+to) })
		}
	}
	return false
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	for _, wrong := range [][2]string{
		{"sched", "boost"}, {"sched/farm", "boost/haar"}, {"boost", "comm/mpi"},
		{"internal/workload/qap", "internal/cli"}, {"comm", "sched"},
	} {
		if allowed(wrong[0], wrong[1]) {
			t.Errorf("the rules let %s import %s", wrong[0], wrong[1])
		}
	}
	list := exec.Command("go", "list", "-buildvcs=false", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir, list.Env = checkout, append(list.Environ(), "CGO_ENABLED=1")
	for line := range strings.Lines(run(t, list).must(t)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(strings.TrimPrefix(paths[0], module), "/")
		for _, path := range paths[1:] {
			to, ours := strings.CutPrefix(path, module+"/")
			pure := from == "sched" || from == "sched/internal/protocol"
			impure := slices.Contains([]string{"os", "net", "time"}, path)
			mayUseC := from == "comm/mpi" || covers("docs/examples", from)
			if ours && !allowed(from, to) || path == "C" && !mayUseC || pure && impure {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
