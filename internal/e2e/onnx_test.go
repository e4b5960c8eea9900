package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridboost/gridboost/internal/testkit/mpitest"
)

// onnxPeer feeds a table to a graph as a user would, and compares the outputs with those of predict.
const onnxPeer = `
import sys
import numpy as np, onnxruntime, pandas as pd
data, graph, predicted, inputs = sys.argv[1:]
table = pd.read_csv(data, float_precision="round_trip").drop(columns="label")
want = pd.read_csv(predicted, float_precision="round_trip", dtype={"label": str})
session = onnxruntime.InferenceSession(graph)
names = sorted(i.name for i in session.get_inputs())
assert names == inputs.split(), names
if names == ["features"]:
    feed = {"features": table.to_numpy(np.float64)}
else:
    feed = {name: (table[name].fillna("") if name == "colour" else table[name]).to_numpy() for name in names}
assert [o.name for o in session.get_outputs()] == ["label", "score"]
label, score = session.run(None, feed)
np.testing.assert_array_equal(label, want["label"].to_numpy(object), strict=True)
np.testing.assert_array_equal(score, want["score"].to_numpy(np.float64), strict=True)
`

func checkONNX(t *testing.T, data, inputs string, settings ...string) {
	python, folder := mpitest.NeedCondaPython(t), t.TempDir()
	model, graph := filepath.Join(folder, "model.json"), filepath.Join(folder, "model.onnx")
	predicted := filepath.Join(folder, "predicted.csv")
	alone(t, slices.Concat([]string{"train", "--data", data, "--target", "label", "--out", model}, settings)...).must(t)
	alone(t, "predict", "--model", model, "--data", data, "--out", predicted).must(t)
	alone(t, "export", "--model", model, "--onnx", graph).must(t)
	run(t, exec.CommandContext(t.Context(), python, "-c", onnxPeer, data, graph, predicted, inputs)).must(t)
}

func TestONNXRuntimeAgreesOnRealTables(t *testing.T) {
	t.Parallel()
	eachRealTable(t, func(t *testing.T, table realTable) { checkONNX(t, table.path, "features") })
}

func TestONNXRuntimeAgreesOnGapsCategoriesAndThreeClasses(t *testing.T) {
	t.Parallel()
	random, text := rand.New(rand.NewPCG(1, 2)), "label,colour,time\n"
	for row := range 300 {
		class := row % 3
		cells := []string{
			[]string{"red", "green", "yellow", "blue", "grey"}[class+random.IntN(3)],
			fmt.Sprint(1.7e9 + float64(class) + random.NormFloat64()), // All of these are one float32.
			"",
		}
		cells[min(random.IntN(10), 2)] = ""
		text += fmt.Sprintf("%s,%s,%s\n", []string{"apple", "lime", "melon"}[class], cells[0], cells[1])
	}
	data := filepath.Join(t.TempDir(), "fruit.csv")
	writeFile(t, data, []byte(text))
	checkONNX(t, data, "colour time", "--depth", "3", "--learning-rate", "0.5")
}
