package e2e_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// A page is the README or a file of the manual.
type page struct{ path, text string }

// pages returns the manual's pages, with the README last.
func pages(t *testing.T) (all []page) {
	paths := must(filepath.Glob(filepath.Join(checkout, "docs", "*.md")))(t)
	for _, path := range append(paths, filepath.Join(checkout, "README.md")) {
		all = append(all, page{path, string(must(os.ReadFile(path))(t))})
	}
	return all
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// TestManualExamples runs each page's sh and python blocks in turn, in a folder with the files that they name.
// A go block must be part of an example that go test runs. A bash block is not run, because it needs a cluster, root,
// a build or a long time.
func TestManualExamples(t *testing.T) {
	t.Parallel()
	samples, goExamples := writeSamples(t), goExamples(t)
	for _, p := range pages(t) {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS(samples)); err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{"docs", "scripts", "hostfiles"} {
				link(t, filepath.Join(checkout, name), filepath.Join(folder, name))
			}
			for _, block := range fenced.FindAllStringSubmatch(p.text, -1) {
				t.Run(block[1], func(t *testing.T) { tryBlock(t, block[1], block[2], folder, goExamples) })
			}
		})
	}
}

var leavesThisHost = regexp.MustCompile(`--host(file)?\b|://|\b(ssh|srun|sbatch|oarsub)\b|scripts/sites`)

func tryBlock(t *testing.T, language, code, folder, goExamples string) {
	switch language {
	case "sh":
		if word := leavesThisHost.FindString(code); word != "" {
			t.Fatalf("a block with %q may reach other hosts, and must be marked bash:\n%s", word, code)
		}
		if strings.Contains(code, "blastn") {
			mpitest.Need(t, "blastn")
		}
		if strings.Contains(code, "/usr/share/opencv4") {
			mpitest.NeedPath(t, "/usr/share/opencv4/haarcascades")
		}
		shell := exec.CommandContext(t.Context(), "bash", "-euxc", code)
		shell.Dir, shell.Env = folder, usersEnvironment(t)
		run(t, shell).must(t)
	case "python":
		need := mpitest.NeedOpenCV
		if strings.Contains(code, "onnxruntime") {
			need = mpitest.NeedCondaPython
		}
		python := exec.CommandContext(t.Context(), need(t), "-c", code)
		python.Dir = folder
		run(t, python).must(t)
	case "go":
		if !strings.Contains(goExamples, collapseSpace(code)) {
			t.Errorf("no example_test.go has this code:\n%s", code)
		}
	case "json":
		if !json.Valid([]byte(code)) {
			t.Errorf("this is not JSON:\n%s", code)
		}
	case "bash", "text":
	default:
		t.Errorf("the block has no known language:\n%s", code)
	}
}

// usersEnvironment returns an environment with gridboost and Open MPI's mpirun on the PATH.
func usersEnvironment(t *testing.T) []string {
	program, bin := build(t, mpitest.OpenMPI), t.TempDir()
	link(t, program, filepath.Join(bin, "gridboost"))
	launcher := mpitest.OpenMPI.Command(t, 1, program)
	link(t, launcher.Path, filepath.Join(bin, "mpirun"))
	return append(launcher.Env, "PATH="+bin+":"+os.Getenv("PATH"),
		"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_plm_rsh_agent=false", "BLAST_USAGE_REPORT=false")
}

func link(t *testing.T, target, name string) {
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func collapseSpace(code string) string { return strings.Join(strings.Fields(code), " ") }

// goExamples returns the source of all Go examples, with white space collapsed.
func goExamples(t *testing.T) string {
	var all strings.Builder
	err := filepath.WalkDir(checkout, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "example") && strings.HasSuffix(path, "_test.go") {
			all.Write(must(os.ReadFile(path))(t))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return collapseSpace(all.String())
}

var (
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\d _-]`)
)

func anchors(text string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

// linkResolves reports whether the target exists and, if an anchor is given, has a heading for it.
func linkResolves(target, anchor string) bool {
	if anchor == "" {
		_, err := os.Stat(target)
		return err == nil
	}
	text, err := os.ReadFile(target)
	return err == nil && slices.Contains(anchors(string(text)), anchor)
}

func TestManualLinks(t *testing.T) {
	t.Parallel()
	all := pages(t)
	readme := all[len(all)-1]
	for _, p := range all {
		if name := filepath.Base(p.path); p != readme && !strings.Contains(readme.text, "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, match := range markdownLink.FindAllStringSubmatch(fenced.ReplaceAllString(p.text, ""), -1) {
			target := p.path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), match[1])
			}
			if !linkResolves(target, match[2]) {
				t.Errorf("%s: the link %s leads nowhere", p.path, match[0])
			}
		}
	}
}
