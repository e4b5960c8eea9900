package cli

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFlagFilesYieldToTheCommandLine(t *testing.T) {
	writeFiles(t, map[string]string{
		"first": "\ufeff# a job\r\n--rounds 3 --chunk=2 \\\r\n--ignore a --ignore b --slow 1:2\r\n" +
			"--master-works # too\r\n",
		"second": `--chunk 4 --target "it's #1" --data my\ 'x\y'.csv --positive -1`,
	})
	p := new(process)
	train, _, _ := p.commands().Find([]string{"train"})
	line := "--flags-file first --rounds 7 --slow 2:3 --flags-file second"
	if err := train.ParseFlags(strings.Fields(line)); err != nil {
		t.Fatal(err)
	} else if err := p.applyGlobalFlags(train, train.Flags()); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"rounds": "7", "slow": "[2:3]", "chunk": "4", "ignore": "[a,b]", "master-works": "true",
		"target": "it's #1", "data": `my x\y.csv`, "positive": "-1",
	} {
		if got := train.Flags().Lookup(name).Value.String(); got != want {
			t.Errorf("--%s is %q, want %q", name, got, want)
		}
	}
}

func TestBadFlagFilesAndLogsAreRefused(t *testing.T) {
	for text, naming := range map[string]string{
		"\n--bogus 1":          `f:2: unknown flag "--bogus"`,
		"--rounds many":        `f:1: invalid argument "many"`,
		"--data\n--rounds 3":   "f:1: --data needs a value",
		"rounds = 3":           `f:1: "rounds" is not a flag`,
		"\n\n--data 'x\ny'":    "f:3: a ' is not closed",
		"--data “x”":           "f:1: “ is a typographic quote",
		"--flags-file f":       "f:1: --flags-file works only on the command line",
		"--data x\x00":         "f: it is not text",
		"--out f":              "--out and --flags-file are the same file",
		"--data x --log ./x":   "--data and --log are the same file",
		"--log absent/job.log": "--log absent/job.log: ",
	} {
		writeFiles(t, map[string]string{"f": text})
		isRefused(t, "train --flags-file f", naming)
	}
	isRefused(t, "eval --flags-file absent", "absent: ")
	writeFiles(t, map[string]string{"f": "-data out -vec v -bg b -h 20 -numPos 0 -numNeg 0 --threads 1"})
	isRefused(t, "traincascade --flags-file f -numPos 5", "-numNeg must be more than 0")
}

func TestLinesInFilesHaveTimes(t *testing.T) {
	writeFiles(t, map[string]string{"x.csv": "a,y\n1,0\n2,1\n3,0\n4,1\n", "log": "earlier\n"})
	stderr, err := os.Create("stderr")
	if err != nil {
		t.Fatal(err)
	}
	defer stderr.Close()
	line := "train --data x.csv --target y --rounds 2 --out m.json"
	Main(strings.Fields(line), io.Discard, stderr)
	Main([]string{"bogus"}, io.Discard, stderr)
	_, _, piped := gridboost(line + " --log log")
	const timed = `(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\S+ .*\n)+`
	patterns := map[string]string{"log": "^earlier\n" + timed + "$", "stderr": "^" + timed + "gridboost: "}
	for name, want := range patterns {
		if got, _ := os.ReadFile(name); !regexp.MustCompile(want).Match(got) {
			t.Errorf("%s holds %q", name, got)
		}
	}
	if piped == "" || regexp.MustCompile(timed).MatchString(piped) {
		t.Errorf("a pipe got %q", piped)
	}
}
