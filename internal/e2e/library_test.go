package e2e_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

func TestAHostProgramTrainsTwoModelsAtOnce(t *testing.T) {
	t.Parallel()
	m, program, together, inTurn := mpitest.OpenMPI, filepath.Join(t.TempDir(), "two-models"), t.TempDir(), t.TempDir()
	m.Need(t)
	compile := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./docs/examples/two-models")
	compile.Dir, compile.Env = checkout, append(m.BuildEnvironment(), "CGO_ENABLED=1")
	run(t, compile).must(t)
	run(t, m.Command(t, 5, program, together)).must(t)
	run(t, m.Command(t, 1, program, inTurn)).must(t)

	hashes := map[string]bool{}
	for variant, ranks := range map[string]int{"discrete": 3, "gentle": 2} {
		model := must(os.ReadFile(filepath.Join(together, variant+".json")))(t)
		if !bytes.Equal(model, must(os.ReadFile(filepath.Join(inTurn, variant+".json")))(t)) {
			t.Errorf("the %s model differs from the one trained alone", variant)
		}
		path := filepath.Join(together, variant+"-run.json")
		r := must(record.Read(path))(t)
		if r.Ranks != ranks || len(r.Rounds) != 20 || r.Examples != 400 || r.Variant != variant || r.MPI == "" ||
			r.Transport == "" || r.ModelHash != fmt.Sprintf("%x", sha256.Sum256(model)) {
			t.Errorf("the %s record is %+v", variant, r)
		}
		hashes[r.ModelHash] = true
		alone(t, "report", path, "--out", filepath.Join(together, variant+".html")).must(t)
	}
	if len(hashes) != 2 {
		t.Error("both halves trained the same model")
	}
}
