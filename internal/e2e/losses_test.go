package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/experiment/record"
)

// The workers are virtual, and each cause is made so large that the machine's load cannot change the outcome.
func TestReportNamesTheLargestLoss(t *testing.T) {
	t.Parallel()
	x, y := synthetic(3, 120, 10, 8).write(t, t.TempDir())
	for want, platform := range map[string]string{
		"imbalance":                 `"groups": [{"workers": 1}, {"workers": 1, "speed": 0.0001}]`,
		"communication and latency": `"groups": [{"workers": 2}], "latency_s": 10`,
		"set-up":                    `"groups": [{"workers": 2}], "bytes_per_s": 10`,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			path := func(name string) string { return filepath.Join(filepath.Dir(x), want+name) }
			writeFile(t, path(".json"), fmt.Appendf(nil, `{"format": 1, %s}`, platform))
			rounds := map[bool]string{true: "2", false: "20"}[want == "set-up"]
			alone(t, "train", "--data", x, "--labels", y, "--rounds", rounds, "--sched", "static",
				"--platform", path(".json"), "--report", path("-run.json")).must(t)
			o := alone(t, "report", path("-run.json"), "--out", path(".html"))
			o.must(t)
			sentence, _, _ := strings.Cut(o.stderr, "\n")
			if !strings.HasPrefix(sentence, "The largest loss is "+want) ||
				!strings.Contains(readText(t, path(".html")), "</h1>\n"+`<p class="finding">`+sentence) ||
				strings.Contains(sentence, "largest part is sending") != (want == "set-up") {
				t.Errorf("the report says %q of %+v", sentence, must(record.Read(path("-run.json")))(t).POP)
			}
		})
	}
}
