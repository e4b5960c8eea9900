// Command _gen writes all of the module's assembly, with avo. Each package runs it by go generate.
//
//	simd_*.go     boost/internal/kernel/simd, the stump search (the default)
//	lanes_*.go    boost/internal/lanes, the loops of cascades (-cascade)
//	nearest_*.go  internal/workload/kmeans/nearest, the distances of k-means (-nearest)
//	gram/         internal/workload/pca, the Gram matrix (a command of its own)
//	target.go     what hides the differences between AVX2 and AVX-512
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	lanes := flag.Int("lanes", 16, "32-bit lanes a vector: 16 for AVX-512, 8 for AVX2")
	cascade := flag.Bool("cascade", false, "write package lanes, which has only AVX2")
	nearest := flag.Bool("nearest", false, "write package nearest")
	flag.Parse()
	if *lanes != 8 && *lanes != 16 {
		log.Fatalf("no instruction set has %d lanes", *lanes)
	}
	t := target{lanes: *lanes}
	ConstraintExpr("!purego")
	switch {
	case *cascade:
		t.cascadeRoutines()
	case *nearest && t.avx512():
		t.scoreShortsVNNI()
	case *nearest:
		t.nearestRoutines()
	default:
		t.searchRoutines()
	}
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
	t.encode()
	t.transpose()
	t.count()
	t.fold()
}
