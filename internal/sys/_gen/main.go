// Command _gen writes all of the project's assembly, with avo. Each package runs it by go generate, with its own
// name and an instruction set. A file here starts with the name of the package whose routines it has.
package main

import (
	"errors"
	"flag"
	"log"
	"path"

	. "github.com/mmcloughlin/avo/build"
)

var packages = map[string]struct {
	folder   string
	routines func(target)
}{
	"simd":    {"boost/internal/kernel/simd", target.searchRoutines},
	"lanes":   {"boost/internal/lanes", target.cascadeRoutines},
	"passes":  {"boost/internal/passes", target.passRoutines},
	"nearest": {"internal/workload/kmeans/nearest", target.nearestRoutines},
	"pca":     {"internal/workload/pca", target.gramRoutines},
}

var targets = map[string]target{"avx2": {lanes: 8}, "avx512": {lanes: 16}}

func main() {
	flag.Parse()
	name, isa := flag.Arg(0), flag.Arg(1)
	pkg, t := packages[name], targets[isa]
	if pkg.routines == nil || t.lanes == 0 {
		log.Fatal("usage: go run . simd|lanes|passes|nearest|pca avx2|avx512")
	}
	// avo takes its outputs from flags.
	file := path.Join("../../..", pkg.folder, isa+"_amd64")
	err := errors.Join(flag.Set("pkg", name), flag.Set("out", file+".s"), flag.Set("stubs", file+".go"))
	if err != nil {
		log.Fatal(err)
	}
	ConstraintExpr("!purego")
	pkg.routines(t)
	Generate()
}

func (t target) cascadeRoutines() {
	t.stage("haarStage", t.haarTest)
	t.stage("lbpStage", t.lbpTest)
	t.contrast()
	t.addRow("addRow", false)
	t.addRow("addSquareRow", true)
	t.addTiltedRow()
	t.unzip()
	t.blendRow()
	t.codes()
	t.gradients()
	t.addPairs()
	t.amplify()
	t.smooth()
	t.softCascade()
}

func (t target) searchRoutines() {
	for _, terms := range []int{6, 9} {
		t.combine(terms, false)
		t.combine(terms, true)
	}
	for _, loss := range []string{"Error", "Squared", "Root"} {
		t.scan(loss, 2)
		t.scan(loss, 4)
		t.bound(loss)
	}
	t.tally()
	t.filter()
	t.exchange()
	t.screen()
	t.transpose()
	for planes := 4; planes <= maxPlanes; planes++ {
		t.encode(planes)
		t.count(planes)
		t.fold(planes)
	}
	if !t.avx512() { // AVX-512 processors run these too.
		for part := range 1 << maxPlanes / 16 {
			t.countStrip(part)
		}
		t.extract()
		t.capped()
		t.pack()
		t.track()
	}
}
