package e2e_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gridboost/gridboost/internal/cli"
)

// suite removes the binaries after the tests, as testscript.Main does not return.
type suite struct{ *testing.M }

func (s suite) Run() int {
	var err error
	if binaries, err = os.MkdirTemp("", "gridboost"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() { _ = os.RemoveAll(binaries) }()
	return s.M.Run()
}

// Linking the command in also makes go test drop its cached results when the product changes.
func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){
		"gridboost": func() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs testdata/script. Each script starts with 90 images of 8x6 in x.npy and y.npy.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			synthetic(1, 90, 8, 6).write(t, env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits STATUS PROGRAM ARGUMENT...".
func exits(ts *testscript.TestScript, negated bool, words []string) {
	if negated || len(words) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGUMENT...")
	}
	err := ts.Exec(words[1], words[2:]...)
	if exit, is := errors.AsType[*exec.ExitError](err); !is || strconv.Itoa(exit.ExitCode()) != words[0] {
		ts.Fatalf("got %v, want exit status %s", err, words[0])
	}
}
