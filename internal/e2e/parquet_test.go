package e2e_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

const writeParquet = `
import os, numpy as np, pandas as pd
random = np.random.default_rng(1)
x = pd.DataFrame(random.normal(size=(9000, 30)).astype("float32")).add_prefix("c").assign(n=range(9000))
x.to_csv("x.csv", index=False)
np.save("x.npy", np.loadtxt("x.csv", delimiter=",", skiprows=1))  # k-means++ samples text slowly
x.set_index(x.n.astype(str).rename("name")).to_parquet("x.parquet", row_group_size=2500)
t = x[:600].assign(y=(x.c0 + x.c1 > 0) ^ (x.n % 3 == 0), c1=x.c1.where(x.c2 < 1), kind=list("abc") * 200)
t.to_csv("t.csv")
os.mkdir("parts")
t[:250].to_parquet("parts/part-9.parquet")
t[250:].to_parquet("parts/part-10.parquet", compression="zstd")
x.where(x.n != 7000).to_parquet("gap.parquet", row_group_size=2500)
`

func TestParquetEqualsCSV(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	python := exec.CommandContext(t.Context(), mpitest.NeedCondaPython(t), "-c", writeParquet)
	python.Dir = folder
	run(t, python).must(t)
	host := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer host.Close()

	for _, c := range []struct{ result, csv, parquet, command string }{
		{"model", "t.csv", in("parts"), "train --target y --rounds 8 --out"},
		{"centers", "x.npy", in("x.parquet"), "run kmeans -k 3 --iterations 3 --save-centers"},
		{"components", "x.csv", host.URL + "/x.parquet", "run pca --components 2 --save-components"},
	} {
		words := strings.Fields(c.command)
		want, got := in(c.result+"-csv"), in(c.result+"-parquet")
		alone(t, append(words, want, "--data", in(c.csv))...).must(t)
		launch(t, mpitest.OpenMPI, 3, append(words, got, "--data", c.parquet)...).must(t)
		if !bytes.Equal(must(os.ReadFile(got))(t), must(os.ReadFile(want))(t)) {
			t.Errorf("%s: Parquet and CSV give different results", c.command)
		}
	}
	predict := func(data string) string {
		return alone(t, "predict", "--model", in("model-csv"), "--data", in(data)).must(t)
	}
	if predict("parts") != predict("t.csv") {
		t.Error("Parquet and CSV give different predictions")
	}
	for data, want := range map[string]string{"gap.parquet": "row 7001, column 1", "parts": `column "kind"`} {
		if o := alone(t, "run", "pca", "--data", in(data)); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s: exit status %d, %s", data, o.status, o.stderr)
		}
	}
}
